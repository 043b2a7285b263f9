# XNNPACK, and the KleidiAI kernels that it calls.
format: 1
runtime: XNNPACK
signs:
  names: [xnn_*_ukernel*, xnn_initialize, xnn_create_*]

kernels:
  # What follows `ukernel` holds an unroll factor such as u8, which is no dtype.
  - library: true
    match: [(xnn_*)_ukernel*, (xnn_pack_*)_w, (kai_run_matmul)_(*)]
  - library: true
    match: [xnn_create_(*)_n(*), xnn_reshape_(*)_n(*), xnn_setup_(*)_n(*), xnn_run_(*)_n(*)]
    operator: xnn_*
  - library: true
    match: [(unary_ukernel)_*, (binary_ukernel)_*, (binaryc_ukernel)_*, (rbinaryc_ukernel)_*]
    operator: xnn_reference_*

helpers: [xnn_*]

spellings:
  fillers: [minmax, fp32, rndnu, rndnu16, f32acc]

dtypes:
  types: {xnn_float16: float16, xnn_bfloat16: bfloat16}
  # x8, x16, x32 and xx are widths, which serve any dtype.
  words: {f32: float32, f16: float16, bf16: bfloat16, s8: int8, u8: uint8, s16: int16, s32: int32,
          u32: uint32, pf32: float32, pf16: float16, qs8: qs8, qu8: qu8, qc8: qc8, qd8: qd8, qdu8: qdu8,
          qp8: qp8, pqs8: qs8, qs16: qs16, qs4: qs4, qs8w: qs8w, qc8w: qc8w, qc4w: qc4w, qc4uw: qc4uw,
          qc2w: qc2w, qb4w: qb4w, f32_to: float32, qs8_to: qs8}

errors:
  aborts: [xnn_vlog_fatal, xnn_log_fatal]
  reports: [xnn_vlog_error, xnn_log_error]

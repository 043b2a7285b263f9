# ggml's CPU and CUDA backends, as in llama.cpp and whisper.cpp.
format: 1
runtime: ggml
signs:
  names: [ggml_compute_forward*, ggml_vec_dot_*, ggml_graph_compute*, ggml_quantize_chunk,
          ggml_backend_cuda_init, ggml_cuda_*, mul_mat_q, mul_mat_vec_q, flash_attn_ext_*, dequantize_block*]

kernels:
  - ggml_compute_forward_(*)
  # These are reached through a table of functions for each dtype.
  - {library: true, match: [ggml_(vec_dot)_(*), ggml_(gemm)_(*), ggml_(gemv)_(*), ggml_(quantize_mat)_(*)]}
  - {library: true, match: [(quantize_row)_(*), (dequantize_row)_(*), (repack)_(*_to_*)]}
  - {library: true, match: [ggml::cpu::repack::(repack), ggml::cpu::repack::tensor_traits::(repack)]}
  # One function serves both mul_mat and mul_mat_id.
  - {library: true, match: ggml::cpu::repack::tensor_traits::*, operator: repacked_mul_mat}
  - {library: true, match: [tinyBLAS*, llamafile_sgemm], operator: llamafile_sgemm}

  # CUDA: the functions that launch kernels, and then the kernels. Those for mul_mat serve mul_mat_id too.
  - match: [ggml_cuda_mul_mat*, ggml_cuda_op_mul_mat*, launch_mul_mat_*, mul_mat_q, mul_mat_q_*, mul_mat_f,
            mul_mat_f_*, mul_mat_vec_*]
    operator: mul_mat
  - {match: [ggml_cuda_flash_attn_ext*, launch_fattn*, flash_attn_*], operator: flash_attn_ext}
  - {match: [ggml_cuda_op_fused_(*), ggml_cuda_op_(*)_fused*, ggml_cuda_op_(*)]}
  - {gpu: true, match: [mul_mat_*, mm_ids_helper, k_compute_batched_ptrs], operator: mul_mat}
  - {gpu: true, match: ssm_ssd_*, operator: ssm_scan}
  - {gpu: true, match: rwkv_wkv_(f32), operator: rwkv_wkv6}
  - {gpu: true, library: true, match: ggml_cuda_ar_*, operator: allreduce}
  - {gpu: true, library: true, match: [(dequantize)_block, (dequantize)_block_(*), (quantize)_(*), (convert)_unary]}
  - {gpu: true, library: true, match: "cub::*Kernel*", operator: cub}
  # The second is the device function that k_bin_bcast or unary_op_kernel is instantiated for.
  - {gpu: true, match: [op_(*)_kernel, "_INTERNAL_*::op_(*)", op_(*)]}
  - gpu: true
    match: [(cpy)_(*), (concat)_(*), k_(get_rows_back)*, k_(get_rows)*, k_(set_rows)*, (rope)_*, (soft_max_back)*,
            (soft_max_f32)*, (ssm_conv)_(*), (ssm_scan)_(*), (cumsum)_*, (rms_norm_back)_(*), (rms_norm)_(*),
            (lightning_indexer)_*, "(pool?d)_*", k_compute_(*)_ptrs, k_(*), (*)_kernel_(*), (*_f32)*,
            (*)_kernel, (*)_cuda]
    except: [k_bin_bcast*, unary_*op_kernel]

helpers:
  - match: [ggml_vec_*, ggml::cpu::*, rotate_pairs, apply_unary_op*, apply_binary_op, binary_op, unary_op*]
  # Loops, and device functions that a kernel is instantiated for.
  - {gpu: true, match: [k_bin_bcast*, unary_*op_kernel, "*dequantize_(*)", "*cpy_blck_(*)", "*cpy_1_(*)"]}

spellings:
  fillers: [q, flt, bytes, same_cont, to_q, from_q, non_quantized, one_chunk, tiled, impl]

dtypes:
  enum_name: ggml_type
  enum_size: 4
  offset: 0
  enum: {0: float32, 1: float16, 2: q4_0, 3: q4_1, 6: q5_0, 7: q5_1, 8: q8_0, 9: q8_1, 10: q2_K,
         11: q3_K, 12: q4_K, 13: q5_K, 14: q6_K, 15: q8_K, 16: iq2_xxs, 17: iq2_xs, 18: iq3_xxs,
         19: iq1_s, 20: iq4_nl, 21: iq3_s, 22: iq2_s, 23: iq4_xs, 24: int8, 25: int16, 26: int32,
         27: int64, 28: float64, 29: iq1_m, 30: bfloat16, 34: tq1_0, 35: tq2_0, 39: mxfp4, 40: nvfp4,
         41: q1_0, 42: q2_0}
  # ggml_fp16_t is an unsigned short.
  types: {unsigned short: float16, ggml_bf16_t: bfloat16, block_q4_0: q4_0, block_q4_1: q4_1,
          block_q5_0: q5_0, block_q5_1: q5_1, block_q8_0: q8_0, block_q2_K: q2_K, block_q3_K: q3_K,
          block_q4_K: q4_K, block_q5_K: q5_K, block_q6_K: q6_K, block_q8_K: q8_K,
          block_iq4_nl: iq4_nl, block_iq4_xs: iq4_xs, block_mxfp4: mxfp4, block_nvfp4: nvfp4}
  words: {f32: float32, f16: float16, bf16: bfloat16, i8: int8, i16: int16, i32: int32, i64: int64,
          q1_0: q1_0, q2_0: q2_0, q4_0: q4_0, q4_1: q4_1, q5_0: q5_0, q5_1: q5_1, q8_0: q8_0,
          q8_1: q8_1, q2_K: q2_K, q3_K: q3_K, q4_K: q4_K, q5_K: q5_K, q6_K: q6_K, q8_K: q8_K,
          iq1_s: iq1_s, iq1_m: iq1_m, iq2_xxs: iq2_xxs, iq2_xs: iq2_xs, iq2_s: iq2_s,
          iq3_xxs: iq3_xxs, iq3_s: iq3_s, iq4_nl: iq4_nl, iq4_xs: iq4_xs, tq1_0: tq1_0,
          tq2_0: tq2_0, mxfp4: mxfp4, nvfp4: nvfp4}

errors:
  aborts: [ggml_abort]
  messages: ["GGML_ASSERT("]

models:
  formats: gguf
  # Activations, indices, and what matrix products quantise their other side to.
  working_dtypes: [float32, float16, bfloat16, float64, int8, int16, int32, int64, q8_0, q8_1, q8_K]
  incomplete:
    gguf: >-
      A .gguf file has no graph, so no operator is checked or called unneeded. Nor does it tell of a
      quantised KV cache: add that dtype in a list.

# ExecuTorch: its portable, optimised, quantised, Cortex-M and Cadence kernels.
format: 1
runtime: ExecuTorch
signs:
  names: [executorch::*, torch::executor::*, et_pal_*, "*should_include_kernel_dtype"]
  files: [Register*CodegenUnboxedKernels*, register_prim_ops.*]
  strings: ["aten::*.*out", "executorch_prim::*", "Unhandled dtype %s for %s"]
  strings_unless: [ATen, ONNX Runtime]

registration:
  - "*::kernels_to_register*"
  - "*::success_with_kernel_reg"
  - torch::executor::function::{lambda}
  - torch::executor::function::prim_ops*
  - _GLOBAL__sub_I_Register*Kernels*
  - _GLOBAL__sub_I_register_prim_ops*

kernels:
  - match:
      - "*native::(*_out)"
      - "*native::(*_out_mode)"
      - torch::executor::(*_out)
      - torch::executor::native::(copy_)
      - torch::executor::native::(index_put_)
      - torch::executor::native::(topk_values)
      - torch::executor::native::(allclose_tensor)
    except: &helpers
      - at::*
      - "*::resize_*"
      - "*::check_*"
      - "*::get_*"
      - "*::compute_*"
      - "*::apply_*"
      - "*_to_out"
      - "*::internal::*"
      - "*::utils::*"
  # Kernels of backends and of applications have namespaces of their own.
  - match: ["*::(*_out)", "(*_out)"]
    takes: "*RuntimeContext"
    except: *helpers
  - match: ["*::(*_out)", "(*_out)"]
    file: op_*
    except: *helpers

helpers:
  - match: ["*native::*", torch::executor::*, executorch::vec::*, executorch::cpublas::*]
    except: [at::*, "*::ArrayRef*", "*::Span*", "*::optional*", "*::Result::*"]

files:
  - match: op_(*).*
    operator: "*_out"

operator_names: [aten::*, executorch_prim::*, quantized_decomposed::*, dim_order_ops::*, cortex_m::*,
                 cadence::*, llama::*, torchao::*, "*::*.*out"]

# The prim ops, which no model's list names.
always_registered: [executorch_prim::*, aten::sym_size.int, aten::sym_numel, aten::_local_scalar_dense]

spellings:
  prefixes: [opt_]
  synonyms:
    mean_dim_out: mean.out
    sum_dim_out: sum.IntList_out
    where_out: where.self_out
    max_out: max.dim_max
    min_out: min.dim_min
    max_pool2d_with_indices_backward_out: max_pool2d_with_indices_backward.grad_input
    quantize_per_tensor_tensor_args_out: quantize_per_tensor.Tensor_out
    dequantize_per_tensor_tensor_args_out: dequantize_per_tensor.Tensor_out
    quantized_decomposed::add.out: quantized_add_out
    quantized_embedding_byte_out: embedding_byte.out
    quantized_embedding_byte_dtype_out: embedding_byte.dtype_out
    quantized_embedding_2bit_out: embedding_2bit.out
    quantized_embedding_2bit_dtype_out: embedding_2bit.dtype_out
    quantized_embedding_4bit_out: embedding_4bit.out
    quantized_embedding_4bit_dtype_out: embedding_4bit.dtype_out
    quantized_mixed_mm_out: mixed_mm.out
    quantized_mixed_linear_out: mixed_linear.out

dtypes:
  enum_name: ScalarType
  enum_size: 1
  enum: {0: uint8, 1: int8, 2: int16, 3: int32, 4: int64, 5: float16, 6: float32, 7: float64,
         8: complex32, 9: complex64, 10: complex128, 11: bool, 12: qint8, 13: quint8, 14: qint32,
         15: bfloat16, 16: quint4x2, 17: quint2x4, 18: bits1x8, 19: bits2x4, 20: bits4x2, 21: bits8,
         22: bits16, 23: float8_e5m2, 24: float8_e4m3fn, 25: float8_e5m2fnuz, 26: float8_e4m3fnuz,
         27: uint16, 28: uint32, 29: uint64}
  computed_as: {float16: float32, bfloat16: float32}
  types: {Half: float16, BFloat16: bfloat16, complex<Half>: complex32, qint8: qint8, quint8: quint8,
          qint32: qint32, Vectorized<*>: "*"}

errors:
  aborts: ["*runtime_abort", et_pal_abort, "*::pal_abort"]
  reports: ["*RuntimeContext::fail"]
  logs:
    - match: ["*::logf", "*::vlogf"]
      except: [std::*, __gnu_cxx::*]
      error_level: 2
  # NotSupported, NotImplemented, InvalidArgument, InvalidType, MemoryAllocationFailed and
  # InvalidProgram. Internal is 1, which says too little.
  codes: [0x10, 0x11, 0x12, 0x13, 0x21, 0x23]
  messages: ["Check failed (", "assert failed (", "assert failed: "]
  unselected_dtype: ["not selected for operator"]
  unhandled_dtype: ["Unhandled dtype"]

selection_checks: ["*should_include_kernel_dtype"]
selection_advice: >-
  To free the dtypes, rebuild with the same flags, the list that --emit writes, and three changes. In
  selective_build.h, make the check `if constexpr`. In scalar_type_util.h, declare et_switch_name
  `constexpr` if it is not. Give every kernel, and their util library,
  `-DEXECUTORCH_SELECTIVE_BUILD_DTYPE -include executorch/kernels/portable/cpu/selective_build.h` and the
  folder of selected_op_variants.h. Then check the rebuild with this command.
# Its switches make the check only in files that include the header early enough.
unchecked_advice: include its header first there

# The portable kernels, from June 2025 to August 2026.
selection:
  promotion: [bool, uint8, int8, int16, int32, int64, float16, bfloat16, float32, float64]
  promoted_pairs: {uint8+int8: int16, float16+bfloat16: float32}
  integers_as: {float64: [aten::pow.*, aten::fmod.*]}
  scalars: {bool: bool, int64: int64, float64: float32}
  promote_scalars: [aten::eq.Scalar_out, aten::ne.Scalar_out, "aten::l?.Scalar_out", "aten::g?.Scalar_out"]
  # Until July 2025.
  switch_on_scalars: [aten::clamp.out, aten::constant_pad_nd.out, aten::fill.Scalar_out, aten::full.out,
                      aten::hardtanh.out, aten::leaky_relu.out, aten::scalar_tensor.out,
                      aten::scatter.value_out, aten::var.correction_out]
  switch_names:
    # These pass __func__, from within the switch's lambda.
    operator(): [
      aten::acos.out, aten::acosh.out, aten::as_strided_copy.out, aten::asin.out, aten::asinh.out,
      aten::atan.out, aten::atanh.out, aten::ceil.out, aten::cos.out, aten::cosh.out, aten::erf.out,
      aten::exp.out, aten::expm1.out, aten::floor.out, aten::isinf.out, aten::isnan.out, aten::log.out,
      aten::log10.out, aten::log1p.out, aten::log2.out, aten::ones.out, aten::reciprocal.out,
      aten::rsqrt.out, aten::sin.out, aten::sinh.out, aten::split_with_sizes_copy.out, aten::sqrt.out,
      aten::t_copy.out, aten::tan.out, aten::tanh.out, aten::transpose_copy.int_out, aten::tril.out,
      aten::trunc.out]
    add.out: [aten::mean.out, aten::mean.dtype_out]
    flip_out: aten::flip.out
    glu: aten::glu.out
    mean.out: aten::mean.dtype_out
    index.Tensor: aten::index.Tensor_out
    native_batch_norm_legit_no_training.out: aten::_native_batch_norm_legit_no_training.out
    op_embedding.out: aten::embedding.out
    randn.out: aten::rand.out
    to_copy: aten::_to_copy.out
    upsample_bilinear2d.out: aten::upsample_bilinear2d.vec_out
    upsample_nearest2d.out: aten::upsample_nearest2d.vec_out
  folding: Evaluate it in `if constexpr`, and declare et_switch_name `constexpr` if it is not.
  calls:
    context: RuntimeContext
    elements_word: 3
    dtype_word: 7
    tags: {none: 0, tensor: 1, float64: 3, int64: 4, bool: 5}
    without_elements: [aten::empty.out, dim_order_ops::_empty_dim_order.out]
    unless: ATen
    own: [aten::*, dim_order_ops::*, executorch_prim::*, quantized_decomposed::*, cortex_m::*, llama::*]
    own_namespaces: [torch::executor*, executorch::*, cortex_m::*]
    # Until August 2025. Since then a switch's default returns, and a lost switch shows by that.
    skip_switches: [aten::copy.out, aten::copy_, aten::index_put.out, aten::index_put_,
                    aten::native_dropout.out, aten::scatter*, aten::select_scatter.out,
                    aten::slice_scatter.out, aten::t_copy.out]

logging:
  setting: ET_LOG_ENABLED

model_lists:
  numbers_dtypes: true
  repeats_outputs: true
  # As PyTorch prints an operator: torch.ops.aten.add.out.
  prefixes: torch.ops.
  namespaces: aten
  nicknames: {ComplexHalf: complex32, ComplexFloat: complex64, ComplexDouble: complex128}

models:
  formats: pte
  # Beside their input, these take weights, tables of multipliers and scratch buffers.
  fixed: {inputs_from: 1, of: cortex_m::quantized_*}

  configuration:
    form: kernel_keys
    # The prim ops of the newest release, and the operators of the portable kernels.
    always_registered: 28
    selects: [aten::*, dim_order_ops::*]
    text: |-
      # Written by sizediff for ${sources}.
      # The registry needs -DMAX_KERNEL_NUM=${registry}.
      build_features: []
      custom_classes: []
      include_all_non_op_selectives: false
      include_all_operators: false
      kernel_metadata: {}
      operators:
      ${operators}et_kernel_metadata:
      ${kernels}
    advice: >-
      It takes the place of the selected_operators.yaml that gen_selected_ops() writes, and
      codegen.tools.gen_selected_op_variants makes the header for dtypes from it. Size the registry with
      -DMAX_KERNEL_NUM=${registry}.
    lines:
      operator: "  ${name}:\n    include_all_overloads: false\n    is_root_operator: true\n    is_used_for_training: true\n"
      kernel: "  ${name}:\n"
      key: "  - ${key}\n"
      none: "  {}\n"

savings:
  unused-operators:
    - step: select
      figures: {per operator: 16}
      edit: "Select the model's operators, with the list from {} --emit selective_build.yaml"
      risk: A model with other operators will then fail to load.
  unused-dtypes:
    - step: select
      figures: {percent of doubt: 18}
      edit: "Select dtypes at compile time, as this says: {} --emit selective_build.yaml"
      risk: A model with other dtypes will then abort.
  per-operator-instantiation:
    - step: share
      edit: Instantiate them with one name for all operators.
      risk: Their messages will no longer name the operator.
  logging:
    - step: setting
      needs: "*RuntimeContext4fail*"
      figures: {percent of code: 92, percent of doubt: 21, per call: 36}
      compile: -DET_LOG_ENABLED=0
      risk: Failures will give a status or abort, with no text.
  registry:
    - step: slots
      drops: "*registered_kernels*"
      figures: {slots: 2000, spare: 32}
      compile: "-DMAX_KERNEL_NUM={}"
      risk: Registering more kernels than that, as another library may, will abort.

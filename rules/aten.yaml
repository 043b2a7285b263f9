# PyTorch's ATen, on the CPU and with CUDA. An operator's copies for each instruction set are one operator here,
# and so are the overloads that the fillers name.
format: 1
runtime: ATen
signs:
  # ExecuTorch borrows maths functions from at::native, so that alone is no sign.
  names: [at::native::*_kernel*, at::native::*_out, at::native::*_cpu*, at::_ops::*, at::wrapper_CPU_*]

registration:
  # Here `cpu` is no filler: the operators without it are a GPU's.
  - match: "*_flash_attention_for_cpu_backward*"
    operator: _scaled_dot_product_flash_attention_for_cpu_backward
  - {match: "*_flash_attention_for_cpu*", operator: _scaled_dot_product_flash_attention_for_cpu}
  # A wrapper has the backend, the overload and the operator, in that order.
  - at::wrapper_CPU__(*)
  - {match: at::wrapper_*CPU_dim_(*), except: "*_dim_dtype_*"}
  - at::wrapper_*_(*)
  - at::_ops::(*)::*
  - at::functionalization::(*)
  - torch::autograd::VariableType::(*)
  - torch::ADInplaceOrView::(*)
  - torch::TraceType::(*)

# A kernel that bears no operator's name and serves several, as cpu_padding does, keeps its own.
kernels:
  # Most of CUDA's kernels are a loop that is instantiated for a functor or a lambda.
  - gpu: true
    library: true
    match: [at::native*::CUDAFunctor*_(*), at::native*::(*)Functor, at::native*::(*)_functor, at::native*::(*)Ops,
            at::native*::(*_cuda*)]
    except: ["*aryFunctor", "*::BinaryOp*Functor", "*::UnaryOpFunctor", "*::PointwiseOp*Functor", "*::TernaryOp*Functor"]
  - {gpu: true, library: true, match: at::native*::CatArrayBatchedCopy*, operator: cat}
  - {gpu: true, library: true, match: [at::native*::cunn_SoftMaxForward*, softmax_warp_forward], operator: _softmax}
  - gpu: true
    library: true
    match: [at::native*::cunn_SoftMaxBackward*, softmax_warp_backward]
    operator: _softmax_backward_data
  - {gpu: true, library: true, match: pytorch_flash::flash_fwd*, operator: _flash_attention_forward}
  - {gpu: true, library: true, match: pytorch_flash::flash_bwd*, operator: _flash_attention_backward}
  - {gpu: true, library: true, match: fmha_cutlassF_*, operator: _efficient_attention_forward}
  - {gpu: true, library: true, match: fmha_cutlassB_*, operator: _efficient_attention_backward}
  - {gpu: true, library: true, match: "*cub::*Kernel*", operator: cub}

  # These are spelt like operators that they do not serve: __and__, add, _flash_attention_backward.
  - {library: true, match: at::native*::and_kernel_impl, operator: all}
  - {library: true, match: at::native*::or_kernel_impl, operator: any}
  - {library: true, match: [at::native::_add_out, at::native::qadd_kernel], operator: qadd}
  - {library: true, match: [at::native::_mul_out, at::native::qmul_kernel], operator: qmul}
  - {library: true, match: at::native::_(*_scalar)_out, operator: q*}
  - library: true
    match: [at::native*::*flash_attention_cpu_backward, at::native*::cpu_flash_attention_backward,
            at::native*::flash_attention_backward_kernel*]
    operator: _scaled_dot_product_flash_attention_for_cpu_backward
  - library: true
    match: [at::native*::*flash_attention_cpu, at::native*::cpu_flash_attention,
            at::native*::flash_attention_kernel*]
    operator: _scaled_dot_product_flash_attention_for_cpu
  - library: true
    match:
      - at::native*::(*_kernel*)
      - at::native*::(*Kernel)
      - at::native*::(*KernelImpl*)
      - at::native::structured_(*)::*
      - at::meta::structured_(*)::*
      - at::native*::(cpu_*)
      - at::native*::(*_cpu*)
      - at::native*::(*_out)
      - at::native*::(*_impl)
    # The loops that kernels are written with, and the checks that they share.
    except: ["*::cpu_kernel*", "*::cpu_serial_kernel*", "*::binary_kernel_reduce*", "*::check_*",
             "*::resize_*", "*::get_*", "*::set_*", "*::use_*", "*::is_*", "*::can_*", "*::make_*",
             "*::_make_*", "*Stub*", "*::reduce_kernel*", "*::cpu_index_kernel", "*_base_kernel*",
             "*::unary_op_impl*", "*::binary_op_*", "*::comparison_op*", "*::cpu_cum_base_kernel",
             "*::cpu_atomic_*", "*::cpu_with_*", "*::CPUKernel", "*::TORCH_LIBRARY*",
             "*_DECLARE_DISPATCH_type*", "*_cpu_capability", "*elementwise_kernel*", "*::gpu_*kernel*",
             "*_gpu_kernel*", "*::launch_*kernel", "*::multi_tensor_apply_kernel"]

helpers:
  - at::native::*
  - {gpu: true, match: "*Flash_?wd_kernel_traits"}

spellings:
  fillers: [kernel, Kernel, impl, Impl, Internal, internal, cpu, cuda, CUDA, out, template, structured, stub,
            channels_last, ChannelsLast, contiguous_impl, symint,
            # Names of overloads.
            Tensor, Scalar, TensorList, ScalarList, List, Dimname, IntList, grad_input, dim_dtype,
            correction, tensor_lr, two, X]

dtypes:
  enum_name: ScalarType
  enum_size: 1
  enum: {0: uint8, 1: int8, 2: int16, 3: int32, 4: int64, 5: float16, 6: float32, 7: float64,
         8: complex32, 9: complex64, 10: complex128, 11: bool, 12: qint8, 13: quint8, 14: qint32,
         15: bfloat16, 16: quint4x2, 17: quint2x4, 18: bits1x8, 19: bits2x4, 20: bits4x2, 21: bits8,
         22: bits16, 23: float8_e5m2, 24: float8_e4m3fn,
         25: float8_e5m2fnuz, 26: float8_e4m3fnuz, 27: uint16, 28: uint32, 29: uint64,
         44: float8_e8m0fnu, 45: float4_e2m1fn_x2}
  types: {Half: float16, BFloat16: bfloat16, complex<Half>: complex32, qint8: qint8, quint8: quint8,
          qint32: qint32, quint4x2: quint4x2, quint2x4: quint2x4, Float8_e5m2: float8_e5m2,
          Float8_e4m3fn: float8_e4m3fn, Float8_e5m2fnuz: float8_e5m2fnuz,
          Float8_e4m3fnuz: float8_e4m3fnuz, Float8_e8m0fnu: float8_e8m0fnu,
          Float4_e2m1fn_x2: float4_e2m1fn_x2, Vectorized<*>: "*"}

errors:
  aborts:
    - c10::detail::torchCheckFail
    - c10::detail::torchInternalAssertFail
    - c10::ThrowEnforceNotMet
    - c10::throwNullDataPtrError
    - c10::report_overflow
    - c10::IValue::reportToTensorTypeError
    - c10::TensorImpl::throw_*
  reports: [c10::Error::Error]
  unhandled_dtype: ["not implemented for '"]

# PyTorch's ATen, on the CPU. An operator's overloads, and its copies for each instruction set, are
# one operator here.
format: 1
runtime: ATen
signs:
  # ExecuTorch borrows maths functions from at::native, so that alone is no sign.
  names: [at::native::*_kernel*, at::native::*_out, at::native::*_cpu*, at::_ops::*, at::wrapper_CPU_*]

registration:
  - at::wrapper_CPU__(*)
  - at::wrapper_*_(*)
  - at::_ops::(*)::*
  - at::functionalization::(*)
  - torch::autograd::VariableType::(*)
  - torch::ADInplaceOrView::(*)
  - torch::TraceType::(*)

# A kernel that bears no operator's name and serves several, as cpu_padding does, keeps its own.
kernels:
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
             "*::cpu_atomic_*", "*::cpu_with_*", "*::CPUKernel", "*::TORCH_LIBRARY*"]

helpers: [at::native::*]

spellings:
  fillers: [kernel, Kernel, impl, Impl, Internal, internal, cpu, out, template, structured, stub,
            channels_last, ChannelsLast, contiguous_impl, Tensor, Scalar, TensorList, ScalarList,
            Dimname, IntList, grad_input, symint]

dtypes:
  enum_name: ScalarType
  enum_size: 1
  enum: {0: uint8, 1: int8, 2: int16, 3: int32, 4: int64, 5: float16, 6: float32, 7: float64,
         8: complex32, 9: complex64, 10: complex128, 11: bool, 12: qint8, 13: quint8, 14: qint32,
         15: bfloat16, 16: quint4x2, 17: quint2x4, 23: float8_e5m2, 24: float8_e4m3fn,
         25: float8_e5m2fnuz, 26: float8_e4m3fnuz, 27: uint16, 28: uint32, 29: uint64,
         44: float8_e8m0fnu}
  types: {Half: float16, BFloat16: bfloat16, complex<Half>: complex32, qint8: qint8, quint8: quint8,
          qint32: qint32, quint4x2: quint4x2, quint2x4: quint2x4, Float8_e5m2: float8_e5m2,
          Float8_e4m3fn: float8_e4m3fn, Float8_e5m2fnuz: float8_e5m2fnuz,
          Float8_e4m3fnuz: float8_e4m3fnuz, Float8_e8m0fnu: float8_e8m0fnu, Vectorized<*>: "*"}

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

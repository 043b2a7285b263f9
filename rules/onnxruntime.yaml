# ONNX Runtime's CPU provider, and its MLAS kernels.
format: 1
runtime: ONNX Runtime
signs:
  names: [onnxruntime::*, OrtGetApiBase]

registration:
  # The class in BuildKernelCreateInfo<kCpuExecutionProvider_Add_kOnnxDomain_ver14_float>.
  - onnxruntime*::k*ExecutionProvider_(*)_k*Domain*_ver(*)

# A kernel's class can have another name than its operator, as DeepCpuLstmOp has. It then takes the
# name of the operator that registers it.
kernels:
  - match:
      - onnxruntime*::(*)Op::Compute*
      - onnxruntime*::(*)_?::Compute*
      - onnxruntime*::(*)V?::Compute*
      - onnxruntime*::(*)V??::Compute*
      - onnxruntime*::(*)::Compute
      - onnxruntime*::(*)::ComputeImpl
      - onnxruntime*::(*)::ComputeInternal
    takes: "*OpKernelContext"
    except: ["*Kernel::*", "*::contrib::Compute*", onnxruntime::Compute*]
  - match: onnxruntime*::functors::(*)
    except: ["*::ElementWiseRangedTransform", "*::Get*"]
  - {library: true, match: [(Mlas*)Kernel*, (Mlas*)Operation, (SQ*BitGemm)*Kernel*]}

helpers:
  - match: onnxruntime::*
    except: ["*::MakeString*", "*::DataTypeImpl::*", "*Type::*", "*::Tensor::*", "*::utils::*",
             "*::data_types_internal::*", "*::OpNodeProtoHelper::*", "*::IAllocator::*", "*Fusion*",
             "*::Node*", "*::Graph*", "*::Provider*", "*::OpKernel*", "*::Initializer*", "*::narrow*",
             "*::BuildKernel*", "*String*Locale*", "*::Parse*", "*::ConfigOptions*", "*Attr*"]

dtypes:
  enum_size: 4
  # TensorProto::DataType
  enum: {1: float32, 2: uint8, 3: int8, 4: uint16, 5: int16, 6: int32, 7: int64, 8: string, 9: bool,
         10: float16, 11: float64, 12: uint32, 13: uint64, 14: complex64, 15: complex128,
         16: bfloat16, 17: float8_e4m3fn, 18: float8_e4m3fnuz, 19: float8_e5m2, 20: float8_e5m2fnuz,
         21: uint4, 22: int4, 23: float4_e2m1, 24: float8_e8m0, 25: uint2, 26: int2, 27: float6_e2m3,
         28: float6_e3m2}
  types:
    MLFloat16: float16
    BFloat16: bfloat16
    Float8E4M3FN: float8_e4m3fn
    Float8E4M3FNUZ: float8_e4m3fnuz
    Float8E5M2: float8_e5m2
    Float8E5M2FNUZ: float8_e5m2fnuz
    Float8E8M0: float8_e8m0
    Float6E2M3: float6_e2m3
    Float6E3M2: float6_e3m2
    Float4E2M1x2: float4_e2m1
    Int4x2Base<true>: int4
    Int4x2Base<false>: uint4
    Int2x4Base<true>: int2
    Int2x4Base<false>: uint2
  words: {float: float32, double: float64, bool: bool, string: string, int8_t: int8, int16_t: int16,
          int32_t: int32, int64_t: int64, uint8_t: uint8, uint16_t: uint16, uint32_t: uint32,
          uint64_t: uint64, MLFloat16: float16, BFloat16: bfloat16, Int4x2: int4, UInt4x2: uint4,
          Float8E4M3FN: float8_e4m3fn, Float8E4M3FNUZ: float8_e4m3fnuz, Float8E5M2: float8_e5m2,
          Float8E5M2FNUZ: float8_e5m2fnuz, Float8E8M0: float8_e8m0, Float6E2M3: float6_e2m3,
          Float6E3M2: float6_e3m2, Float4E2M1x2: float4_e2m1, Int2x4: int2, UInt2x4: uint2}

errors:
  reports:
    - onnxruntime::OnnxRuntimeException::OnnxRuntimeException
    - onnxruntime::LogRuntimeError
    - onnxruntime::GetStackTrace
    - match: onnxruntime::common::Status::Status
      takes: "*StatusCategory"

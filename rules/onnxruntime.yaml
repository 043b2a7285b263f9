# ONNX Runtime's CPU and CUDA providers, and its MLAS kernels.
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

  # CUDA's kernels. Those of elementwise operators are instantiated for a functor.
  - {gpu: true, match: onnxruntime::cuda::OP_Fmod, operator: Mod}
  - gpu: true
    match: ["onnxruntime::cuda::OP_(*)_?", onnxruntime::cuda::OP_(*), "onnxruntime*::(*Dropout)*Kernel",
            "onnxruntime::cuda::_(Resize)*", "onnxruntime::cuda::_(Pad)*",
            "onnxruntime::cuda::_(Tile)*", "onnxruntime::cuda::_(Slice)*", "onnxruntime::cuda::_(Split)*",
            "onnxruntime::cuda::_(Concat)*", "onnxruntime::cuda::*(TopK)", "onnxruntime::cuda::(Cast)Kernel*"]
  - {gpu: true, match: [onnxruntime::cuda::_Setup*FilterAntiAlias, onnxruntime::cuda::_ComputeInterpolation*], operator: Resize}
  - {gpu: true, match: onnxruntime::cuda::_TenaryElementWise*, operator: Where}
  - {gpu: true, match: onnxruntime::contrib::cuda::SkipLayerNormKernel*, operator: SkipLayerNormalization}
  - {gpu: true, match: "onnxruntime::contrib::cuda::MatMulFloatInt?Kernel*", operator: MatMulNBits}
  # These serve several operators, or are not named for theirs. The traits have the dtype.
  - {gpu: true, library: true, match: [onnxruntime::flash::flash_fwd*, onnxruntime::flash::Flash_fwd_kernel_traits], operator: FlashAttention}
  - {gpu: true, library: true, match: [onnxruntime::lean::lean_fwd*, Flash_fwd_kernel_traits], operator: LeanAttention}
  - {gpu: true, library: true, match: ["*attention_kernel_batched_impl*", AttentionKernel], operator: MemoryEfficientAttention}
  - {gpu: true, library: true, match: [cutlass::gemm::kernel::MoeFCGemm, ort_fastertransformer::*], operator: MoeGemm}
  - {gpu: true, library: true, match: "onnxruntime::contrib::attention_softmax_cuda::*", operator: AttentionSoftmax}
  - {gpu: true, library: true, match: onnxruntime::contrib::cuda::BeamSearch*, operator: BeamSearch}
  - {gpu: true, library: true, match: "cub::*Kernel*", operator: cub}
  - gpu: true
    library: true
    match: ["onnxruntime*::(softmax)_*_forward*", "onnxruntime*::(BiasSoftmax)*", "onnxruntime*::cuApply(LayerNorm)",
            "onnxruntime*::(AddBiasTranspose)*", "onnxruntime*::_(*)Kernel*", "onnxruntime*::(*)Kernel*",
            "onnxruntime*::(*)_kernel"]
    except: ["*ElementWise*", "*_kernel_traits", "*OpKernel*"]

stripped:
  # Each BuildKernelCreateInfo<...> names its provider, and its type constraints.
  builders: {marks: [CPUExecutionProvider, T], except: ["?", "T?", Tind, "T_*"]}
  classes:
    base: [onnxruntime::OpKernel, onnxruntime::functors::ElementWiseRangedTransform<*>]
    method: Compute(onnxruntime::OpKernelContext*)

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

models:
  formats: [ort, onnx]
  domains: [ai.onnx, ai.onnx.ml, com.microsoft, com.microsoft.nchwc, com.ms.internal.nhwc]
  without_kernel: Constant
  # Shapes, axes, scales, biases and results of one type. Indices that a kernel switches on are not
  # among them.
  fixed:
    - inputs_from: 1
      of: [Compress, CumSum, DequantizeLinear, Dropout, Expand, QLinear*, QuantizeLinear, Reduce*, Reshape,
           Resize, ReverseSequence, Slice, Split, SplitToSequence, Squeeze, Tile, TopK, Trilu, Unsqueeze,
           Upsample]
    - {inputs: [1, 3], of: Pad}
    - {inputs: 1, of: [GatherND, ScatterND]}
    - {inputs: 0, of: [ConstantOfShape, If, Where]}
    - {inputs: [0, 1], of: Loop}
    - {inputs: 4, of: [GRU, LSTM, RNN]}
    - outputs: 0
      of: [ArgMax, ArgMin, DequantizeLinear, Equal, Greater, GreaterOrEqual, IsInf, IsNaN, Less, LessOrEqual,
           NonMaxSuppression, NonZero, Shape, Size]
    - {outputs: 1, of: [Dropout, MaxPool, TopK]}
  incomplete:
    onnx: >-
      An .onnx file does not give its operators' dtypes, and the runtime's optimiser adds operators as it
      loads one. So no dtype is checked, and nothing is called unneeded. Convert it to .ort for both.

  configuration:
    form: typed_operators
    text: |-
      # Written by sizediff for ${sources}.
      ${caution}${sets}
    advice: Give it to ONNX Runtime's build with --include_ops_by_config FILE --enable_reduced_operator_type_support.
    lines:
      set: "${domain};${version};${operators}\n"
      caution: "# An .onnx file is among them, which such a build runs only with graph optimisations disabled.\n"
      incomplete_warning: >-
        The configuration lacks the operators that the optimiser adds to an .onnx model. Convert it to .ort,
        or load it with ORT_DISABLE_ALL.
    type_names: {float32: float, float64: double, float16: MLFloat16, bfloat16: BFloat16, bool: bool,
                 string: "std::string", int8: int8_t, int16: int16_t, int32: int32_t, int64: int64_t,
                 uint8: uint8_t, uint16: uint16_t, uint32: uint32_t, uint64: uint64_t,
                 float8_e4m3fn: Float8E4M3FN, float8_e4m3fnuz: Float8E4M3FNUZ, float8_e5m2: Float8E5M2,
                 float8_e5m2fnuz: Float8E5M2FNUZ}
    # The build refuses types for any other operator.
    typed_by:
      - inputs: 0
        of: [Abs, Add, ArgMax, ArgMin, AveragePool, BatchNormalization, BitShift, Ceil, Clip, Concat, Conv,
             CumSum, DequantizeLinear, Div, Equal, Exp, Expand, Floor, Gemm, Greater, IsNaN, Less, Log,
             LogSoftmax, LpNormalization, MatMul, Max, MaxPool, Mean, Min, Mul, Neg, NonZero, Pad,
             QLinearConv, QLinearMatMul, Range, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum,
             ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu,
             Resize, ReverseSequence, RoiAlign, Round, Scatter, ScatterElements, ScatterND, Shrink, Sigmoid,
             Sign, Sin, Softmax, Split, SplitToSequence, Sqrt, Sub, Sum, Tanh, TopK, Transpose, Unique,
             "com.microsoft:QLinearAdd", "com.microsoft:QLinearConv", "com.microsoft:QLinearMul"]
      - {inputs: [0, 1], of: [Gather, GatherElements, Pow, Slice]}
      - {inputs: 1, of: Where}
      - {inputs: 0, outputs: 0, of: Cast}
      - outputs: 0
        of: [ConstantOfShape, DynamicQuantizeLinear, Multinomial, QuantizeLinear, RandomNormal,
             RandomNormalLike, RandomUniform, RandomUniformLike]

# TensorFlow Lite (LiteRT) and Lite Micro.
format: 1
runtime: TensorFlow Lite
signs:
  names: [tflite::*, TfLiteTypeGetName, TfLiteInterpreterCreate, MicroPrintf]
  strings: ["Didn't find op for builtin opcode '%s'*"]

registration:
  - tflite*::Register_(*)

kernels:
  # Files that hold several operators.
  - {match: [tflite::Average*, tflite::ops::*::pooling::Average*], operator: AVERAGE_POOL_2D}
  - match: [tflite::MaxEval*, tflite::MaxPrepare, tflite::MaxPool*, tflite::ops::*::pooling::Max*]
    operator: MAX_POOL_2D
  - {match: tflite::ops::*::complex::*Abs, operator: COMPLEX_ABS}
  - match:
      - tflite::(*)Eval(*)
      - tflite::(*)Prepare(*)
      - tflite::(*)Init
      - tflite::Eval(*)
      - tflite::Prepare(*)
      - tflite::CalculateOpData(*)
      - tflite::Parse(*)
      - tflite::ops::*::(*)Eval(*)
      - tflite::ops::*::(*)Prepare(*)
      - tflite::ops::*::Eval(*)
      # Lite gives each file a namespace, and so did Lite Micro until 2023.
      - tflite::ops::builtin::(*)::(*)
      - tflite::ops::micro::(*)::(*)
    # Whatever holds an LSTM, a call or a loop has parts with other operators' names.
    except: ["*lstm*::Eval*", "*::ParseOpData*"]
  # Other functions in a kernel's file are mostly inline ones, which any file could have supplied.
  - match: [tflite::*Eval*, tflite::*Prepare*, tflite::*Init*, tflite::Free, tflite::Invoke]
    file: (*).*
    except: [tflite::*::*]

helpers:
  - match: tflite::*
    except: ["*Allocator*", "*Resolver*", "*::Span*", "*Shape*", "*Size*", "*Builder*", "*::Matching*",
             "*Unpack*Int4*", tflite::gpu::*, tflite::delegates::*, tflite::impl::*]

files:
  # Maths libraries have members of these names too.
  - match: (*).*
    except: ["*.h", "*.c", "*.c.o*", "*.lo", abs.*, cos.*, log.*, sin.*, sqrt.*, ceil.o, div.o, exp.o, floor.o,
             round.o, select.o, tanh.o]

spellings:
  operators: [
    ABS, ADD, ADD_N, ARG_MAX, ARG_MIN, ASSIGN_VARIABLE, ATAN2, AVERAGE_POOL_2D, BATCH_MATMUL,
    BATCH_TO_SPACE_ND, BIDIRECTIONAL_SEQUENCE_LSTM, BIDIRECTIONAL_SEQUENCE_RNN, BITCAST, BITWISE_XOR,
    BROADCAST_ARGS, BROADCAST_TO, BUCKETIZE, CALL_ONCE, CAST, CEIL, CIRCULAR_BUFFER, COMPLEX_ABS,
    CONCATENATION, CONV_2D, CONV_3D, CONV_3D_TRANSPOSE, COS, CUMSUM, DENSIFY, DEPTHWISE_CONV_2D,
    DEPTH_TO_SPACE, DEQUANTIZE, DETECTION_POSTPROCESS, DILATE, DIV, DYNAMIC_UPDATE_SLICE, ELU,
    EMBEDDING_LOOKUP, EMBEDDING_LOOKUP_SPARSE, EQUAL, EXP, EXPAND_DIMS, FAKE_QUANT, FILL, FLOOR,
    FLOOR_DIV, FLOOR_MOD, FULLY_CONNECTED, GATHER, GATHER_ND, GELU, GREATER, GREATER_EQUAL,
    HARD_SWISH, HASHTABLE_LOOKUP, IF, IMAG, L2_NORMALIZATION, L2_POOL_2D, LEAKY_RELU, LESS,
    LESS_EQUAL, LOCAL_RESPONSE_NORMALIZATION, LOG, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, LOGISTIC,
    LOG_SOFTMAX, LSH_PROJECTION, LSTM, MATRIX_DIAG, MATRIX_SET_DIAG, MAXIMUM, MAX_POOL_2D, MEAN,
    MINIMUM, MIRROR_PAD, MUL, MULTINOMIAL, NEG, NOT_EQUAL, ONE_HOT, PACK, PAD, PADV2, POW, PRELU,
    QUANTIZE, RANGE, RANK, READ_VARIABLE, REAL, REDUCE_ALL, REDUCE_ANY, REDUCE_MAX, REDUCE_MIN,
    REDUCE_PROD, RELU, RELU6, RESHAPE, RESIZE_BILINEAR, RESIZE_NEAREST_NEIGHBOR, REVERSE_SEQUENCE,
    REVERSE_V2, RFFT2D, RIGHT_SHIFT, RNN, ROUND, RSQRT, SCATTER_ND, SEGMENT_SUM, SELECT, SELECT_V2,
    SHAPE, SIGN, SIN, SKIP_GRAM, SLICE, SOFTMAX, SPACE_TO_BATCH_ND, SPACE_TO_DEPTH, SPARSE_TO_DENSE,
    SPLIT, SPLIT_V, SQRT, SQUARE, SQUARED_DIFFERENCE, SQUEEZE, STRIDED_SLICE, SUB, SUM, SVDF, TANH,
    TILE, TOPK_V2, TRANSPOSE, TRANSPOSE_CONV, UNIDIRECTIONAL_SEQUENCE_LSTM,
    UNIDIRECTIONAL_SEQUENCE_RNN, UNIQUE, UNPACK, VAR_HANDLE, WHERE, WHILE, ZEROS_LIKE]
  # Register_CONV_2D_INT8 is no sign of int8: without CMSIS-NN it returns the general kernel.
  fillers: [INT2, INT4, INT8, INT16, INT32, UINT8, FLOAT, REF, GENERIC_OPT, NEON_OPT, MULTITHREADED_OPT,
            CBLAS_OPT, OPT, GENERIC_OPTIMIZED, FIXED_POINT, PIE, Quantized, Reference, Helper, Impl,
            common, kernel]
  synonyms:
    average_pool: AVERAGE_POOL_2D
    conv: CONV_2D
    convolution: CONV_2D
    depthwise_conv: DEPTHWISE_CONV_2D
    depthwise_convolution: DEPTHWISE_CONV_2D
    l2_pool: L2_POOL_2D
    l2norm: L2_NORMALIZATION
    local_response_norm: LOCAL_RESPONSE_NORMALIZATION
    max_pool: MAX_POOL_2D
    reverse: REVERSE_V2
    sigmoid: LOGISTIC
    tflite_detection_post_process: DETECTION_POSTPROCESS

dtypes:
  enum_name: TfLiteType
  enum_size: [1, 4]
  enum: {1: float32, 2: int32, 3: uint8, 4: int64, 5: string, 6: bool, 7: int16, 8: complex64, 9: int8,
         10: float16, 11: float64, 12: complex128, 13: uint64, 14: resource, 15: variant,
         16: uint32, 17: uint16, 18: int4, 19: bfloat16, 20: int2, 21: uint4, 22: float8_e4m3fn,
         23: float8_e5m2}
  types: {bfloat16: bfloat16, half: float16, TfLiteFloat16: float16}
  words: {Float: float32, Float32: float32, Float16: float16, Int2: int2, Int4: int4, Int8: int8,
          Int16: int16, Int32: int32, Int64: int64, UInt4: uint4, Uint4: uint4,
          UInt8: uint8, Uint8: uint8, 16x8: int16}

errors:
  aborts: [AbortImpl]
  logs: [{match: MicroPrintf, error_level: kernel}]
  reports: [TfLiteTypeGetName, tflite::MicroContextReportOpError, tflite::Subgraph::ReportError]
  messages: [" was not true.", "%s != %s (", "%s not near %s", not supported, not currently supported,
             Unsupported combination of, "Output type is %", Wrong data type]
  # Without their first letter, where that can be a capital.
  unhandled_dtype: [
    "ype %s (%d) not", "ype %s (%d) is not", "ype %s (%d) currently", "ype %s not", "ype %s is not",
    "ype %s currently", "ype %s is currently", "ype '%s' is not", "ype '%s' are not", "ype '%s' not",
    "ype '%s' (%d) is not", "ype %d is", "ype %d not", "Type: %s) currently", ype not supported,
    ype not currently supported, "output %s not",
    nsupported type, nsupported data type, nsupported datatype, nsupported input type,
    nsupported axis type, nsupported tensor type, nsupported output data, nsupported quantized data type,
    nknown data type, nknown input type, "output data type: %", expects output data type,
    "currently supported, got %s", "currently, got %s", "are supported by LEAKY_RELU",
    only supports FLOAT32, only supports float32, only currently supports, only supports 8-bit,
    "t support type", "t support data type", "t support input type", "currently support type",
    "currently support Type", "int8 types are supported", "int16 types are supported",
    accepted as input type, can only be Int32 or Int64, only transpose tensors with,
    "matching function for type %s", "to tensor of type %d"]

logging:
  setting: TF_LITE_STRIP_ERROR_STRINGS

model_lists:
  prefixes: kTfLite

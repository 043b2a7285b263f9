# CUDA's types, and the cards that GPU code runs on. The kernels of a runtime are in its own file.
format: 1

dtypes:
  types: {__half: float16, __half2: float16, __nv_bfloat16: bfloat16, __nv_bfloat162: bfloat16,
          __nv_fp8_e4m3: float8_e4m3fn, __nv_fp8_e5m2: float8_e5m2, float2: float32, float4: float32,
          double2: float64,
          # CUTLASS's.
          half_t: float16, bfloat16_t: bfloat16, float_e4m3_t: float8_e4m3fn, float_e5m2_t: float8_e5m2}

# A step is a compute capability, as 86 for 8.6.
savings:
  gpu-architecture:
    - {step: 35, what: K40}
    - {step: 37, what: K80}
    - {step: 50, what: GTX 750}
    - {step: 52, what: GTX 900}
    - {step: 60, what: P100}
    - {step: 61, what: GTX 10}
    - {step: 70, what: V100}
    - {step: 75, what: Turing (T4/RTX 20)}
    - {step: 80, what: A100}
    - {step: 86, what: Ampere (A10/RTX 30)}
    - {step: 87, what: Jetson Orin, processors: AArch64}
    - {step: 89, what: Ada (L4/RTX 40)}
    - {step: 90, what: Hopper (H100/H200)}
    - {step: 100, what: B200}
    - {step: 103, what: B300}
    - {step: 110, what: Jetson Thor, processors: AArch64}
    - {step: 120, what: RTX 50}
    - {step: 121, what: DGX Spark}

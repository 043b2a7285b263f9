# Arm's CMSIS-NN. Names of CMSIS-DSP (arm_fir_q15, arm_add_f32) are no kernels.
format: 1
runtime: CMSIS-NN
signs:
  names: [arm_nn_*, arm_convolve_*, arm_depthwise_*, arm_fully_connected_*, arm_softmax_*,
          arm_elementwise_*, arm_avgpool_*, arm_max_pool_*, arm_relu*, arm_svdf_*, arm_lstm_*]

kernels:
  # Without its dtypes, a conversion's name would say nothing.
  - {library: true, match: arm_(q7_to_q15)_*, operator: arm_q7_to_q15}
  - {library: true, match: arm_(s8_to_s16)_*, operator: arm_s8_to_s16}
  - library: true
    match: [(arm_nn_*), (arm_convolve_*), (arm_depthwise_*), (arm_fully_connected_*), (arm_softmax_*),
            (arm_elementwise_*), (arm_avgpool_*), (arm_avepool_*), (arm_max_pool_*), (arm_maxpool_*),
            (arm_relu*), (arm_svdf_*), (arm_lstm_*), (arm_transpose_*), (arm_batch_matmul_*),
            (arm_concatenation_*), (arm_*_s4*), (arm_*_s8*), (arm_*_s16*)]
  # Static functions.
  - library: true
    match: "*"
    file: [(arm_*_s4*).*, (arm_*_s8*).*, (arm_*_s16*).*]

spellings:
  fillers: [wrapper, get_buffer_size, get_buffer_sizes, dsp, mve]

dtypes:
  words: {s4: int4, s8: int8, s16: int16, s32: int32, s64: int64, u8: uint8, q7: int8, q15: int16,
          f16: float16, f32: float32}

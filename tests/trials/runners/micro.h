// Kernels in the manner of Lite Micro, with its outward names and none of its code. An operator has
// a Prepare that knows every dtype, a general Eval that switches, and narrow ones that trust the
// model.
#pragma once

enum TfLiteType { kTfLiteFloat32 = 1, kTfLiteInt32 = 2, kTfLiteInt16 = 7, kTfLiteInt8 = 9 };
enum TfLiteStatus { kTfLiteOk, kTfLiteError };

struct TfLiteEvalTensor {
  void* data;
  int count;
  TfLiteType type;
};

struct TfLiteNode {
  TfLiteEvalTensor* input;
  TfLiteEvalTensor* output;
};

struct TfLiteContext {
  int scratch;
};

struct TFLMRegistration {
  TfLiteStatus (*prepare)(TfLiteContext*, TfLiteNode*);
  TfLiteStatus (*invoke)(TfLiteContext*, TfLiteNode*);
};

#ifdef TF_LITE_STRIP_ERROR_STRINGS
#define MicroPrintf(...) static_cast<void>(0)
#else
void MicroPrintf(const char* format, ...);
#endif

// Each multiplies by a number of its own, so that a result shows which of them ran.
extern "C" {
int arm_convolve_s8_get_buffer_size(int count);
int arm_convolve_s16_get_buffer_size(int count);
void arm_convolve_s8(const void* from, void* to, int count);
void arm_convolve_s16(const void* from, void* to, int count);
void arm_softmax_s8(const void* from, void* to, int count);
void arm_softmax_s8_s16(const void* from, void* to, int count);
void arm_softmax_s16(const void* from, void* to, int count);
void arm_elementwise_add_s8(const void* from, void* to, int count);
void arm_elementwise_add_s16(const void* from, void* to, int count);
}

namespace tflite {

template <typename From, typename To>
[[gnu::always_inline]] inline void Scale(const void* from, void* to, int count, int factor) {
  for (int i = 0; i < count; ++i) {
    static_cast<To*>(to)[i] =
        static_cast<To>(static_cast<const From*>(from)[i] * static_cast<From>(factor));
  }
}

}  // namespace tflite

// Compiled once for each of conv, depthwise_conv, softmax, add and reshape, as KERNEL_<file> says.
#include "micro.h"

#define ARGUMENTS node->input->data, node->output->data, node->input->count
#define UNSUPPORTED                                                   \
  MicroPrintf("Type %s (%d) not supported.", "?", node->input->type); \
  return kTfLiteError

namespace tflite {

#if defined(KERNEL_conv) || defined(KERNEL_depthwise_conv)
namespace {

TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
  switch (node->input->type) {
    case kTfLiteFloat32:
      context->scratch = 0;
      return kTfLiteOk;
    case kTfLiteInt8:
      context->scratch = arm_convolve_s8_get_buffer_size(node->input->count);
      return kTfLiteOk;
    case kTfLiteInt16:
      context->scratch = 2 + arm_convolve_s16_get_buffer_size(node->input->count);
      return kTfLiteOk;
    default:
      UNSUPPORTED;
  }
}

TfLiteStatus EvalInt8(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_convolve_s8(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus EvalInt16x8(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_convolve_s16(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus Eval(TfLiteContext* context, TfLiteNode* node) {
  switch (node->input->type) {
    case kTfLiteFloat32:
      Scale<float, float>(ARGUMENTS, 9);
      return kTfLiteOk;
    case kTfLiteInt8:
      return EvalInt8(context, node);
#ifdef KERNEL_conv
    case kTfLiteInt16:
      return EvalInt16x8(context, node);
#endif
    default:
      UNSUPPORTED;
  }
}

}  // namespace

#ifdef KERNEL_conv
TFLMRegistration Register_CONV_2D() { return {Prepare, Eval}; }
TFLMRegistration Register_CONV_2D_INT8() { return {Prepare, EvalInt8}; }
TFLMRegistration Register_CONV_2D_INT16() { return {Prepare, EvalInt16x8}; }
#else
TFLMRegistration Register_DEPTHWISE_CONV_2D() { return {Prepare, Eval}; }
TFLMRegistration Register_DEPTHWISE_CONV_2D_INT8() { return {Prepare, EvalInt8}; }
TFLMRegistration Register_DEPTHWISE_CONV_2D_INT16() { return {Prepare, EvalInt16x8}; }
#endif

#elif defined(KERNEL_softmax)
namespace {

TfLiteStatus Prepare(TfLiteContext* context, TfLiteNode* node) {
  context->scratch = node->input->type == kTfLiteInt16 ? 513 : 0;
  return kTfLiteOk;
}

TfLiteStatus SoftmaxEvalInt8(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_softmax_s8(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus SoftmaxEvalInt8_Int16(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_softmax_s8_s16(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus SoftmaxEvalInt16(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_softmax_s16(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus SoftmaxEval(TfLiteContext* /*context*/, TfLiteNode* node) {
  switch (node->input->type) {
    case kTfLiteFloat32:
      Scale<float, float>(ARGUMENTS, 10);
      return kTfLiteOk;
    case kTfLiteInt8:
      node->output->type == kTfLiteInt8 ? arm_softmax_s8(ARGUMENTS) : arm_softmax_s8_s16(ARGUMENTS);
      return kTfLiteOk;
    case kTfLiteInt16:
      arm_softmax_s16(ARGUMENTS);
      return kTfLiteOk;
    default:
      UNSUPPORTED;
  }
}

}  // namespace

TFLMRegistration Register_SOFTMAX() { return {Prepare, SoftmaxEval}; }
TFLMRegistration Register_SOFTMAX_INT8() { return {Prepare, SoftmaxEvalInt8}; }
TFLMRegistration Register_SOFTMAX_INT8_INT16() { return {Prepare, SoftmaxEvalInt8_Int16}; }
TFLMRegistration Register_SOFTMAX_INT16() { return {Prepare, SoftmaxEvalInt16}; }

#elif defined(KERNEL_add)
namespace {

TfLiteStatus PrepareAdd(TfLiteContext* context, TfLiteNode* node) {
  if (node->input->type == kTfLiteInt8 || node->input->type == kTfLiteInt16) context->scratch = 20;
  return kTfLiteOk;
}

TfLiteStatus EvalAddInt8(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_elementwise_add_s8(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus EvalAddInt16(TfLiteContext* /*context*/, TfLiteNode* node) {
  arm_elementwise_add_s16(ARGUMENTS);
  return kTfLiteOk;
}

TfLiteStatus EvalAdd(TfLiteContext* /*context*/, TfLiteNode* node) {
  const TfLiteType type = node->output->type;
  if (type == kTfLiteFloat32) {
    Scale<float, float>(ARGUMENTS, 11);
  } else if (type == kTfLiteInt32) {
    Scale<int, int>(ARGUMENTS, 12);
  } else if (type == kTfLiteInt8) {
    arm_elementwise_add_s8(ARGUMENTS);
  } else if (type == kTfLiteInt16) {
    arm_elementwise_add_s16(ARGUMENTS);
  } else {
    UNSUPPORTED;
  }
  return kTfLiteOk;
}

}  // namespace

TFLMRegistration Register_ADD() { return {PrepareAdd, EvalAdd}; }
TFLMRegistration Register_ADD_INT8() { return {PrepareAdd, EvalAddInt8}; }
TFLMRegistration Register_ADD_INT16() { return {PrepareAdd, EvalAddInt16}; }

#else
namespace {

TfLiteStatus Prepare(TfLiteContext* /*context*/, TfLiteNode* node) {
  return node->input->type == node->output->type ? kTfLiteOk : kTfLiteError;
}

TfLiteStatus Eval(TfLiteContext* /*context*/, TfLiteNode* node) {
  Scale<char, char>(ARGUMENTS * 4, 1);
  return kTfLiteOk;
}

}  // namespace

TFLMRegistration Register_RESHAPE() { return {Prepare, Eval}; }
#endif

}  // namespace tflite

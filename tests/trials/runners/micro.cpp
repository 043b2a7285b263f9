// Registers the operators of REGISTRATIONS, as in `X(CONV_2D_INT8) X(ADD)`, and makes one call.
#include "micro.h"

#include "platform.h"

#ifndef REGISTRATIONS
#define REGISTRATIONS
#endif

#ifndef TF_LITE_STRIP_ERROR_STRINGS
void MicroPrintf(const char* format, ...) {
  while (*format != '\0') platform_put(*format++);
}
#endif

namespace tflite {

#define X(name) TFLMRegistration Register_##name();
REGISTRATIONS
#undef X

struct MicroInterpreter {
  [[gnu::noinline]] TfLiteStatus Invoke(int number, TfLiteNode* node) {
    const TFLMRegistration& kernel = registrations[number];
    return kernel.prepare(&context, node) != kTfLiteOk ? kTfLiteError
                                                       : kernel.invoke(&context, node);
  }

  TfLiteContext context;
  TFLMRegistration registrations[8];
};

}  // namespace tflite

int run_call() {
  static tflite::MicroInterpreter interpreter;
  [[maybe_unused]] int count = 0;
#define X(name) interpreter.registrations[count++] = tflite::Register_##name();
  REGISTRATIONS
  static struct {
    unsigned char number, input_type, output_type, unused;
    unsigned input[2], expected[2];
  } call;
  static unsigned result[2];
  read_call(&call, sizeof call);
  TfLiteEvalTensor input = {call.input, 2, static_cast<TfLiteType>(call.input_type)};
  TfLiteEvalTensor output = {result, 2, static_cast<TfLiteType>(call.output_type)};
  TfLiteNode node = {&input, &output};
  return interpreter.Invoke(call.number, &node) == kTfLiteOk && result[0] == call.expected[0] &&
                 result[1] == call.expected[1]
             ? 0
             : 1;
}

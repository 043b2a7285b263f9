// What stands for CMSIS-NN.
#include "micro.h"

using tflite::Scale;
using int8 = signed char;

int arm_convolve_s8_get_buffer_size(int count) { return count * 2; }
int arm_convolve_s16_get_buffer_size(int count) { return count * 4; }
void arm_convolve_s8(const void* from, void* to, int count) {
  Scale<int8, int8>(from, to, count, 2);
}
void arm_convolve_s16(const void* from, void* to, int count) {
  Scale<short, short>(from, to, count, 3);
}
void arm_softmax_s8(const void* from, void* to, int count) {
  Scale<int8, int8>(from, to, count, 4);
}
void arm_softmax_s8_s16(const void* from, void* to, int count) {
  Scale<int8, short>(from, to, count, 5);
}
void arm_softmax_s16(const void* from, void* to, int count) {
  Scale<short, short>(from, to, count, 6);
}
void arm_elementwise_add_s8(const void* from, void* to, int count) {
  Scale<int8, int8>(from, to, count, 7);
}
void arm_elementwise_add_s16(const void* from, void* to, int count) {
  Scale<short, short>(from, to, count, 8);
}

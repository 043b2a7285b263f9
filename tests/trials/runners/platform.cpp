// What a trial's program needs of its system. Firmware has no C library, and runs under qemu-user,
// whose system calls it makes itself.
#include "platform.h"

#ifdef __linux__

extern "C" long read(int descriptor, void* bytes, unsigned long count);
extern "C" [[noreturn]] void abort();

void read_call(void* bytes, unsigned count) { read(0, bytes, count); }
void platform_abort() { abort(); }
int main() { return run_call(); }

#else

namespace {

long system_call(long number, long a, long b, long c) {
#ifdef __arm__
  register long first asm("r0") = a;
  register long second asm("r1") = b;
  register long third asm("r2") = c;
  asm volatile("push {r7}; mov r7, %3; svc 0; pop {r7}"
               : "+r"(first)
               : "r"(second), "r"(third), "r"(number)
               : "memory");
#else
  register long first asm("a0") = a;
  register long second asm("a1") = b;
  register long third asm("a2") = c;
  register long call asm("a7") = number;
  asm volatile("ecall" : "+r"(first) : "r"(second), "r"(third), "r"(call) : "memory");
#endif
  return first;
}

#ifdef __arm__
constexpr long kRead = 3;
constexpr long kExit = 1;
#else
constexpr long kRead = 63;
constexpr long kExit = 93;
#endif

}  // namespace

void read_call(void* bytes, unsigned count) {
  system_call(kRead, 0, reinterpret_cast<long>(bytes), static_cast<long>(count));
}

void platform_abort() {
  for (;;) __builtin_trap();
}

extern "C" {

extern void (*__init_array_start[])();
extern void (*__init_array_end[])();

void _start() {
  for (auto* start = __init_array_start; start != __init_array_end; ++start) (*start)();
  system_call(kExit, run_call(), 0, 0);
}

int strcmp(const char* a, const char* b) {
  for (; *a != '\0' && *a == *b; ++a) ++b;
  return *a - *b;
}

void* memcpy(void* to, const void* from, __SIZE_TYPE__ count) {
  while (count-- > 0)
    static_cast<volatile char*>(to)[count] = static_cast<const char*>(from)[count];
  return to;
}

void* memset(void* to, int value, __SIZE_TYPE__ count) {
  while (count-- > 0) static_cast<volatile char*>(to)[count] = static_cast<char>(value);
  return to;
}
}

#endif

void platform_put(char c) {
  static volatile char port;
  port = static_cast<char>(port + c);
}

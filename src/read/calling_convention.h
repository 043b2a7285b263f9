// How functions pass values, which depends on the operating system as well as on the processor. A
// reader chooses one for its target.
#pragma once

#include <cstdint>

namespace sizediff {

// Registers are numbered as instructions encode them, and a set of them has bit N for register N.
struct CallingConvention {
  std::uint8_t stack_pointer = 0;
  // Holds Target::global_pointer throughout; 0 where no register does.
  std::uint8_t global_pointer = 0;
  std::uint8_t first_argument = 0;
  std::uint32_t arguments = 0;
  // Those that a callee need not save, the result's among them.
  std::uint32_t caller_saved = 0;
  // In bytes. It decides which dtype the template argument `long` is.
  std::uint8_t long_size = 8;
};

// rdi, rsi, rdx, rcx, r8 and r9; a call also overwrites rax, r10 and r11.
inline constexpr CallingConvention kSystemVX86_64 = {
    .stack_pointer = 4, .first_argument = 7, .arguments = 0x3c6, .caller_saved = 0xfc7};
// rcx, rdx, r8 and r9; a call also overwrites rax, r10 and r11, and keeps rsi and rdi.
inline constexpr CallingConvention kWindowsX86_64 = {.stack_pointer = 4,
                                                     .first_argument = 1,
                                                     .arguments = 0x306,
                                                     .caller_saved = 0xf07,
                                                     .long_size = 4};
// x0 to x7; a call overwrites up to x18, and x30.
inline constexpr CallingConvention kAapcs64 = {
    .stack_pointer = 31, .first_argument = 0, .arguments = 0xff, .caller_saved = 0x4007ffff};
// Windows keeps x18 for itself.
inline constexpr CallingConvention kWindowsArm64 = {.stack_pointer = 31,
                                                    .first_argument = 0,
                                                    .arguments = 0xff,
                                                    .caller_saved = 0x4003ffff,
                                                    .long_size = 4};
// r0 to r3; a call also overwrites r12 and r14.
inline constexpr CallingConvention kAapcs32 = {
    .stack_pointer = 13, .first_argument = 0, .arguments = 0xf, .caller_saved = 0x500f};
// a0 to a7; a call also overwrites ra and t0 to t6.
inline constexpr CallingConvention kRiscVConvention = {.stack_pointer = 2,
                                                       .global_pointer = 3,
                                                       .first_argument = 10,
                                                       .arguments = 0x3fc00,
                                                       .caller_saved = 0xf003fce2};

}  // namespace sizediff

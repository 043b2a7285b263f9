// AArch64's integer arithmetic, loads and stores as steps.
#pragma once

#include <capstone/capstone.h>

#include "code/isa/lowering.h"

namespace sizediff {

inline constexpr Register kAArch64Link = 30;
inline constexpr Register kAArch64Stack = 31;
// The field of an add, load or store that may hold the low 12 bits of an address.
inline constexpr std::uint32_t kAArch64Offset12 = 0x003ffc00;

// A register field in which 31 is the zero register.
inline Register aarch64_register(std::uint32_t word, unsigned low) {
  const auto number = static_cast<Register>(bits(word, low + 4, low));
  return number == 31 ? kNoRegister : number;
}

// Loads, stores and wide moves. Returns false for any other instruction.
bool lower_aarch64_transfer(std::uint32_t word, Instruction& out);

// The other instructions on integers.
void lower_aarch64(const cs_insn& instruction, std::uint32_t word, Instruction& out);

}  // namespace sizediff

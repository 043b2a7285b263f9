// Arm and Thumb instructions as steps, wherever they lie: targets count from the instruction, and
// an operand that counts from the program counter has it as its base.
#pragma once

#include <capstone/capstone.h>

#include <cstdint>

#include "code/isa/instruction.h"

namespace sizediff {

inline constexpr Register kArmStack = 13;
inline constexpr Register kArmLink = 14;
inline constexpr Register kArmCounter = 15;

// Leaves the condition to the caller.
void lower_arm(const cs_insn& instruction, Instruction& out);

// The 32-bit instructions that Armv8.1-M adds, which Capstone refuses or takes for others. The
// first halfword is the low half of `word`. Returns false for any other instruction.
bool lower_armv8_1_m(std::uint32_t word, Instruction& out);

}  // namespace sizediff

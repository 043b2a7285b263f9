// From Capstone's detail of an x86-64 instruction to steps.
#pragma once

#include <capstone/capstone.h>

#include "code/isa/instruction.h"

namespace sizediff {

// Registers are numbered as the encoding does: rax 0, rcx 1, rdx 2, rbx 3, rsp 4, ... r15 15.
inline constexpr Register kRax = 0;
inline constexpr Register kRsp = 4;
inline constexpr Register kRbp = 5;

// All the instructions that have one head. They differ in their displacement and immediate, which
// go into the constants of the steps named here, a bit for each.
struct X86Pattern {
  Instruction instruction;
  std::uint8_t displaced_steps = 0;
  std::uint8_t immediate_steps = 0;
};

X86Pattern lower_x86(csh capstone, const cs_insn& decoded);

}  // namespace sizediff

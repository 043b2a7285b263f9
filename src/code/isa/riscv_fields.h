// The operands of a RISC-V instruction. Capstone says which instruction it is, but lists operands
// as it prints them, which for `li`, `beqz` and other aliases leaves some out.
#pragma once

#include <capstone/capstone.h>

#include "code/isa/lowering.h"

namespace sizediff {

inline constexpr Register kRiscVLink = 1;
inline constexpr std::uint32_t kRiscVAuipc = 0x17;

// An instruction in its uncompressed form. x0 is kNoRegister.
struct RiscVFields {
  // Capstone's RISCV_INS_.
  unsigned id = 0;
  Register rd = kNoRegister;
  Register rs1 = kNoRegister;
  Register rs2 = kNoRegister;
  std::int64_t immediate = 0;
  std::uint32_t field_mask = 0;
};

inline Register riscv_register(std::uint32_t word, unsigned low) {
  const auto number = static_cast<Register>(bits(word, low + 4, low));
  return number == 0 ? kNoRegister : number;
}

RiscVFields riscv_fields(const cs_insn& instruction, std::uint32_t word);

}  // namespace sizediff

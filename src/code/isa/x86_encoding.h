// Where the fields of an x86-64 instruction lie. What an instruction does is settled by the bytes
// before its displacement and immediate, so with this a decoder asks Capstone once per distinct
// head. It also steps over vector instructions that Capstone does not know.
#pragma once

#include <cstdint>

#include "base/vocabulary.h"

namespace sizediff {

struct X86Encoding {
  // Prefixes, opcode, ModRM and SIB; 0 where the bytes are no instruction.
  std::uint8_t head_size = 0;
  std::uint8_t displacement_size = 0;
  std::uint8_t immediate_size = 0;
  bool rip_relative = false;
  // VEX or EVEX.
  bool vector = false;
  // It writes no integer register and no flag, so that at most its memory operand matters.
  bool only_vectors = false;
  bool has_memory_operand = false;
  // The bits of the head's first eight bytes, little-endian, that then name vector registers.
  std::uint64_t vector_registers = 0;

  unsigned size() const { return head_size + displacement_size + immediate_size; }
};

// The longest instruction has 15 bytes. `code` must have this many, whatever they are, so that no
// read needs a check.
inline constexpr std::size_t kX86Window = 32;

X86Encoding measure_x86(const std::uint8_t* code);

}  // namespace sizediff

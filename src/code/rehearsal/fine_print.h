// What the decoders leave out of an instruction, as no switch within one function hangs on it. A
// run on paper goes from function to function, and meets dtypes and pointers that are copied
// through vector registers, or turned into flags by rarer arithmetic. Few instructions are ever
// asked about, so this is read from their assembly text.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "code/isa/instruction.h"
#include "read/image.h"

namespace sizediff {

struct Spot {
  enum class Kind : std::uint8_t { Unknown, Memory, Vector, Integer };

  Kind kind = Kind::Unknown;
  // Of the register, or of the instruction's accesses to memory.
  std::uint8_t number = 0;
  std::uint8_t offset = 0;
};

struct Copy {
  Spot to;
  Spot from;
  unsigned size = 0;
};

struct FinePrint {
  // Where there are any, they stand for the instruction's steps and for what it overwrites.
  std::vector<Step> steps;
  // They follow the steps.
  std::vector<Copy> copies;
  // The steps run only if this holds, and otherwise the flags become `other_flags`.
  std::optional<Condition> condition;
  unsigned other_flags = 0;
  // The integer registers that it reads.
  std::uint64_t reads = 0;
  // Where not 0, it writes only this many low bytes of `target`.
  std::uint8_t partial_size = 0;
  // Where not 0, `target` gets the leading zeros in this many bytes of the register that it reads.
  std::uint8_t counted_size = 0;
  // Where not 0, x86's `rep movs` or `rep stos`, with elements of this size.
  std::uint8_t repeated_size = 0;
  bool repeats_copy = false;
  Register target = kNoRegister;
};

FinePrint read_fine_print(Architecture architecture, std::string_view text);

}  // namespace sizediff

// Armv8.1-M (Cortex-M55 and M85) reuses encodings that were unpredictable or were Neon's, so
// Capstone reads `csel` as `orrs` and a loop's end as `blx`. The encodings are those of the Armv8-M
// Architecture Reference Manual, chapter C2.
#include "code/isa/arm_lowering.h"
#include "code/isa/lowering.h"

namespace sizediff {
namespace {

// A register field in which 15 is the zero register.
Register register_at(std::uint32_t half, unsigned low) {
  const auto number = static_cast<Register>(bits(half, low + 3, low));
  return number == kArmCounter ? kNoRegister : number;
}

// dls, wls and le with their tail-predicated forms, lctp, vctp, and the branch-future hints.
bool lower_loop(std::uint32_t first, std::uint32_t second, Instruction& out) {
  if ((first & 0xf800) != 0xf000 || (second & 0xd001) != 0xc001) return false;
  if (bits(first, 10, 7) != 0) return true;
  const Register count = register_at(first, 0);
  if (bit(second, 13)) {
    if (count != kNoRegister && !bit(second, 11)) out.overwrites = mask_of(kArmLink);
    return true;
  }
  const Address distance = bits(second, 10, 1) << 2 | bits(second, 11, 11) << 1;
  branch_if(Condition::Unknown, count == kNoRegister ? 4 - distance : 4 + distance, out);
  // `le` without lr loops for ever.
  out.conditional = first != 0xf02f;
  out.overwrites = out.conditional ? mask_of(kArmLink) : 0;
  out.field_mask = 0x0ffe0000;
  return true;
}

// csel and its kin, and the shifts of a register pair.
bool lower_integer(std::uint32_t first, std::uint32_t second, Instruction& out) {
  if (first == 0xe89f) {  // clrm
    out.overwrites = (second & 0x5fff) | kFlagsMask;
    return true;
  }
  if ((first & 0xfff0) != 0xea50) return false;
  if (bits(second, 15, 14) == 2) {
    lower_select(StepWriter(out, 4), register_at(second, 8), bits(second, 7, 4),
                 register_at(first, 0), register_at(second, 0),
                 static_cast<Otherwise>(bits(second, 13, 12)), out);
    return true;
  }
  if ((second & 0x010d) != 0x010d) return false;
  const Register high = register_at(second, 8);
  out.overwrites =
      mask_of(high) | mask_of(static_cast<Register>(first & (high == kNoRegister ? 15 : 14)));
  return true;
}

// What a vector or half-precision instruction may overwrite, erring towards more.
bool lower_vector(std::uint32_t first, std::uint32_t second, Instruction& out) {
  if ((first & 0xec00) != 0xec00) return false;
  const std::uint64_t result = mask_of(register_at(second, 12)) & ~mask_of(kArmStack);
  const unsigned coprocessor = bits(second, 11, 8);
  if (bits(first, 9, 8) == 3) return true;                          // on vectors alone
  if ((first & 0xffe0) == 0xeee0 && (second & 0x0fff) == 0x0a10) {  // vmsr, vmrs
    if (bit(first, 4)) out.overwrites = result == 0 ? kFlagsMask : result;
    return true;
  }
  if (coprocessor != 8 && coprocessor != 9 && coprocessor < 14) return false;
  if ((first & 0xffe0) == 0xec00) {  // vmov to two registers
    out.overwrites = mask_of(register_at(first, 0)) | mask_of(register_at(second, 0));
  } else if (!bit(first, 9)) {  // loads and stores; those that widen or narrow have a low base
    const auto base =
        static_cast<Register>(first & (bit(second, 12) || coprocessor == 15 ? 15 : 7));
    if (bit(first, 5) && coprocessor != 8)
      out.overwrites = mask_of(base) | mask_of(static_cast<Register>(base & 7));
  } else if (coprocessor == 9) {
    if (bit(first, 4) && bit(second, 4)) out.overwrites = result;
  } else if ((first & 0xef81) == 0xee01 && (second & 0x0f70) == 0x0f60) {  // vidup and its kin
    out.overwrites = mask_of(static_cast<Register>(first & 14));
  } else if (coprocessor >= 14 && bit(first, 7) && !bit(second, 4) && !bit(second, 6)) {
    // Sums and extremes across a vector, into one register or a pair.
    const auto high = static_cast<Register>(bits(first, 6, 4) * 2 + 1);
    out.overwrites = result | mask_of(static_cast<Register>(bits(second, 15, 13) * 2)) |
                     (high < kArmStack ? mask_of(high) : 0);
  }
  return true;
}

}  // namespace

bool lower_armv8_1_m(std::uint32_t word, Instruction& out) {
  const std::uint32_t first = bits(word, 15, 0);
  const std::uint32_t second = bits(word, 31, 16);
  return lower_loop(first, second, out) || lower_integer(first, second, out) ||
         lower_vector(first, second, out);
}

}  // namespace sizediff

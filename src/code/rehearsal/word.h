// What a register or a stack slot holds in a run on paper: some known bits, or a place in the
// kernel's arguments.
#pragma once

#include <cstdint>
#include <optional>

#include "code/isa/instruction.h"

namespace sizediff {

// The stack lies at made-up addresses, so that pointers into it are plain numbers.
inline constexpr Address kStackTop = 0xef000000;
inline constexpr Address kStackSize = 1 << 20;

struct Word {
  static constexpr std::uint64_t kAll = ~std::uint64_t{0};
  // As `base`: somewhere in the stack, from `bits` up.
  static constexpr Index kInStack = kNoIndex - 1;
  // As `base` of an address that is about to be used: `bits` past an unknown pointer.
  static constexpr Index kAstray = kNoIndex - 2;

  // As marks. It comes from a dtype or from the program's constants.
  static constexpr std::uint8_t kSettled = 1;
  // It would be known to the processor whatever the tensors hold, but is not to us.
  static constexpr std::uint8_t kLost = 2;

  // Those that are not known are 0. With a base, the offset from it.
  std::uint64_t bits = 0;
  std::uint64_t known = 0;
  // A value that was loaded from the arguments, by its number.
  Index base = kNoIndex;
  std::uint8_t marks = 0;

  bool is_exact(unsigned size = 8) const;
  bool is_stack_address() const { return known == kAll && kStackTop - bits < kStackSize; }
  bool points_into_stack() const { return base == kInStack || is_stack_address(); }
  bool is_lost() const { return (marks & kLost) != 0; }
  bool says_nothing() const { return known == 0 && base == kNoIndex && !is_lost(); }

  bool operator==(const Word&) const = default;
};

constexpr Word exact(std::uint64_t number, std::uint8_t marks = 0) {
  return {number, Word::kAll, kNoIndex, marks};
}
inline constexpr Word kLostWord = {.marks = Word::kLost};

constexpr std::uint64_t mask_of_bytes(unsigned size) {
  return size >= 8 ? Word::kAll : (std::uint64_t{1} << (8 * size)) - 1;
}

// What holds of both. A chain of joins soon ends, as a number that differs is given up whole.
Word joined(const Word& old, const Word& other);

// The arithmetic of one processor.
class Arithmetic {
 public:
  // `wraps_shifts`: a shift's count is taken modulo the width, as everywhere but on Arm.
  Arithmetic(unsigned pointer_size, bool wraps_shifts)
      : pointer_size_(pointer_size), wraps_shifts_(wraps_shifts) {}

  Word cut(const Word& a, unsigned size, bool is_signed = false) const;
  // `operation` is Add or one of those that follow it, up to ShiftRightSigned.
  Word compute(Operation operation, const Word& a, const Word& b, unsigned size) const;

 private:
  Word sum(const Word& a, const Word& b, bool subtracts) const;
  Word shift(Operation operation, const Word& a, const Word& b, unsigned size) const;

  unsigned pointer_size_;
  bool wraps_shifts_;
};

// The condition flags are four bits of a word.
inline constexpr unsigned kNegativeFlag = 8;
inline constexpr unsigned kZeroFlag = 4;
inline constexpr unsigned kBelowFlag = 2;
inline constexpr unsigned kOverflowFlag = 1;

// After a Compare or a Test.
Word flags_of(Operation operation, const Word& a, const Word& b, unsigned size);
Word joined_flags(const Word& a, const Word& b);
// Nothing where the known flags leave it open.
std::optional<bool> holds(Condition condition, const Word& flags);

}  // namespace sizediff

#include "code/rehearsal/word.h"

#include "read/byte_reader.h"

#include <algorithm>
#include <bit>

namespace sizediff {
namespace {

// No dtype's number is higher.
constexpr std::uint64_t kHighestDtype = 63;

std::uint64_t sign_extended(std::uint64_t number, unsigned size) {
  return static_cast<std::uint64_t>(sign_extend(number, std::min(8 * size, 64U)));
}

// The bits below the first that is not known: all that a sum or a product can be sure of.
std::uint64_t known_prefix(std::uint64_t known) { return known & ~(known + 1); }

Word partly(std::uint64_t bits, std::uint64_t known, unsigned marks) {
  if (known == Word::kAll) marks &= ~unsigned{Word::kLost};
  if (known == 0) marks &= Word::kLost;
  return {bits & known, known, kNoIndex, static_cast<std::uint8_t>(marks)};
}

Word as_number(const Word& a) { return a.base == kNoIndex ? a : Word{.marks = a.marks}; }

bool holds_with(Condition condition, std::uint64_t flags) {
  const bool zero = (flags & kZeroFlag) != 0;
  const bool below = (flags & kBelowFlag) != 0;
  const bool negative = (flags & kNegativeFlag) != 0;
  const bool less = negative != ((flags & kOverflowFlag) != 0);
  // In the order of Condition.
  const bool results[] = {zero,     !zero,    below,        below || zero,  !below && !zero,
                          !below,   less,     less || zero, !less && !zero, !less,
                          negative, !negative};
  return results[static_cast<std::size_t>(condition)];
}

}  // namespace

bool Word::is_exact(unsigned size) const { return (~known & mask_of_bytes(size)) == 0; }

Word joined(const Word& old, const Word& other) {
  unsigned marks = old.marks | (other.marks & Word::kLost);
  const bool agrees = old.base == other.base && (old.known & ~other.known) == 0 &&
                      old.bits == (old.base == kNoIndex ? other.bits & old.known : other.bits);
  if (agrees) return {old.bits, old.known, old.base, static_cast<std::uint8_t>(marks)};
  if (old.points_into_stack() && other.points_into_stack()) {
    return {old.base == Word::kInStack ? old.bits : std::min(old.bits, other.bits), 0,
            Word::kInStack};
  }
  const auto is_dtype = [](const Word& it) {
    return (it.marks & Word::kSettled) != 0 && it.is_exact(1) && it.bits <= kHighestDtype;
  };
  if (is_dtype(old) && is_dtype(other) && old.bits != other.bits) marks |= Word::kLost;
  const std::uint64_t same = old.known & other.known & ~(old.bits ^ other.bits);
  return partly(old.bits, mask_of_bytes(static_cast<unsigned>(std::countr_one(same)) / 8), marks);
}

Word Arithmetic::cut(const Word& a, unsigned size, bool is_signed) const {
  if (a.base != kNoIndex && size >= pointer_size_) {
    return {a.base == Word::kInStack ? a.bits : sign_extended(a.bits, pointer_size_), 0, a.base};
  }
  if (size >= 8 && a.base == kNoIndex) return a;
  const Word number = as_number(a);
  const std::uint64_t low = mask_of_bytes(size);
  return is_signed ? partly(sign_extended(number.bits, size), sign_extended(number.known, size),
                            number.marks)
                   : partly(number.bits & low, number.known | ~low, number.marks);
}

Word Arithmetic::sum(const Word& a, const Word& b, bool subtracts) const {
  if (!subtracts && (b.base != kNoIndex || b.is_stack_address()) && !a.points_into_stack() &&
      (a.base == kNoIndex || b.points_into_stack())) {
    return sum(b, a, false);
  }
  const std::uint64_t total = subtracts ? a.bits - b.bits : a.bits + b.bits;
  if (a.base == Word::kInStack && !b.points_into_stack()) return a;
  if (a.base != kNoIndex && a.base != Word::kInStack && b.is_exact()) return {total, 0, a.base};
  if (a.is_stack_address() && !b.is_exact() && b.base != Word::kInStack) {
    return {a.bits, 0, Word::kInStack};
  }
  return partly(total, known_prefix(a.known & b.known), a.marks | b.marks);
}

Word Arithmetic::shift(Operation operation, const Word& a, const Word& b, unsigned size) const {
  const unsigned marks = a.marks | b.marks;
  if (!b.is_exact(1)) return partly(0, 0, marks);
  const unsigned limit = size > 4 ? 63 : 31;
  const unsigned count = std::min<unsigned>(b.bits & (wraps_shifts_ ? limit : 0xff), 63);
  if (operation == Operation::ShiftLeft) {
    return partly(a.bits << count, ~(~a.known << count), marks);
  }
  if (operation == Operation::ShiftRight) {
    const Word whole = cut(a, size);
    return partly(whole.bits >> count, ~(~whole.known >> count), marks);
  }
  const Word whole = cut(a, size, true);
  const auto down = [&](std::uint64_t word) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(word) >> count);
  };
  return partly(down(whole.bits), down(whole.known), marks);
}

Word Arithmetic::compute(Operation operation, const Word& a, const Word& b, unsigned size) const {
  if (operation <= Operation::Subtract) return sum(a, b, operation == Operation::Subtract);
  const Word x = as_number(a);
  const Word y = as_number(b);
  const unsigned marks = x.marks | y.marks;
  const std::uint64_t both = x.known & y.known;
  switch (operation) {
    case Operation::Multiply:
      return partly(x.bits * y.bits, known_prefix(both), marks);
    case Operation::And:
      return partly(x.bits & y.bits, both | (x.known & ~x.bits) | (y.known & ~y.bits), marks);
    case Operation::Or:
      return partly(x.bits | y.bits, both | x.bits | y.bits, marks);
    case Operation::Xor:
      return partly(x.bits ^ y.bits, both, marks);
    default:
      return shift(operation, x, y, size);
  }
}

Word flags_of(Operation operation, const Word& a, const Word& b, unsigned size) {
  const std::uint64_t mask = mask_of_bytes(size);
  const std::uint64_t sign = mask & ~(mask >> 1);
  const Word x = as_number(a);
  const Word y = as_number(b);
  const bool is_exact = x.is_exact(size) && y.is_exact(size);
  const auto marks =
      static_cast<std::uint8_t>((x.marks | y.marks) & (is_exact ? Word::kSettled : Word::kLost));
  const auto flag = [](bool is_set, unsigned bit) -> std::uint64_t { return is_set ? bit : 0; };
  if (operation == Operation::Test) {
    const Word both = Arithmetic(8, true).compute(Operation::And, x, y, size);
    const bool has_one = (both.bits & mask) != 0;
    return {flag((both.bits & sign) != 0, kNegativeFlag) |
                flag(!has_one && both.is_exact(size), kZeroFlag),
            flag((both.known & sign) != 0, kNegativeFlag) |
                flag(has_one || both.is_exact(size), kZeroFlag) | kOverflowFlag,
            kNoIndex, marks};
  }
  if (!is_exact) {
    const bool differ = ((x.bits ^ y.bits) & x.known & y.known & mask) != 0;
    return {0, flag(differ, kZeroFlag), kNoIndex, marks};
  }
  const std::uint64_t difference = (x.bits - y.bits) & mask;
  return {flag((difference & sign) != 0, kNegativeFlag) | flag(difference == 0, kZeroFlag) |
              flag((x.bits & mask) < (y.bits & mask), kBelowFlag) |
              flag(((x.bits ^ y.bits) & (x.bits ^ difference) & sign) != 0, kOverflowFlag),
          15, kNoIndex, marks};
}

Word joined_flags(const Word& a, const Word& b) {
  const std::uint64_t same = a.known & b.known & ~(a.bits ^ b.bits);
  const unsigned kept = same == a.known ? a.marks : a.marks & Word::kLost;
  return {a.bits & same, same, kNoIndex, static_cast<std::uint8_t>(kept | (b.marks & Word::kLost))};
}

std::optional<bool> holds(Condition condition, const Word& flags) {
  if (condition == Condition::Unknown || flags.known == 0) return std::nullopt;
  const bool first = holds_with(condition, flags.bits);
  const std::uint64_t open = ~flags.known & 15;
  for (std::uint64_t some = open; some != 0; some = (some - 1) & open) {
    if (holds_with(condition, flags.bits | some) != first) return std::nullopt;
  }
  return first;
}

}  // namespace sizediff

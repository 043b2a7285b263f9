// What the decoders of load/store processors share: bit fields, and the making of steps.
#pragma once

#include <cstdint>

#include "code/isa/instruction.h"

namespace sizediff {

// Instructions are little-endian even where data is not.
inline std::uint32_t halfword_at(Bytes code, std::size_t offset = 0) {
  return code[offset] | std::uint32_t{code[offset + 1]} << 8;
}
inline std::uint32_t word_at(Bytes code) { return halfword_at(code) | halfword_at(code, 2) << 16; }
inline std::array<std::uint8_t, 4> bytes_of(std::uint32_t word) {
  const auto byte = [word](int i) { return static_cast<std::uint8_t>(word >> 8 * i); };
  return {byte(0), byte(1), byte(2), byte(3)};
}

// Bits `high` to `low`, as the manuals write them.
constexpr std::uint32_t bits(std::uint32_t word, unsigned high, unsigned low) {
  return word >> low & ((std::uint32_t{2} << (high - low)) - 1);
}
constexpr bool bit(std::uint32_t word, unsigned position) { return (word >> position & 1) != 0; }
constexpr std::int64_t signed_bits(std::uint32_t word, unsigned high, unsigned low) {
  return static_cast<std::int32_t>(word << (31 - high)) >> (31 - high + low);
}

// The condition field of Arm and AArch64 instructions.
constexpr Condition arm_condition(unsigned field) {
  using enum Condition;
  constexpr std::array<Condition, 16> kConditions = {
      Equal, NotEqual,     AboveOrEqual,   Below, Negative, NotNegative, Unknown, Unknown,
      Above, BelowOrEqual, GreaterOrEqual, Less,  Greater,  LessOrEqual, Unknown, Unknown};
  return kConditions[field % kConditions.size()];
}

// Appends steps of one width to an instruction. A zero register is passed as kNoRegister.
class StepWriter {
 public:
  StepWriter(Instruction& instruction, unsigned size, bool is_signed = false)
      : instruction_(instruction), size_(static_cast<std::uint8_t>(size)), is_signed_(is_signed) {}

  void compute(Operation operation, Register to, Register a, const Operand& b) const {
    if (to != kNoRegister) add(operation, to, held(a), b);
  }
  void move(Register to, const Operand& b, Operation operation = Operation::Move) const {
    if (to != kNoRegister) add(operation, to, kNoRegister, b);
  }
  void load(Register to, const Operand& place) const {
    add(Operation::Load, to, kNoRegister, place);
  }
  // Here kNoRegister is a value that is not followed.
  void store(Register from, const Operand& place) const {
    add(Operation::Store, kNoRegister, from, place);
  }
  void store_zero(const Operand& place) const { store(held(kNoRegister), place); }
  void compare(Register a, const Operand& b, Operation operation = Operation::Compare) const {
    add(operation, kNoRegister, held(a), b);
  }
  void select(Register to, Condition condition, Register a, const Operand& b) const {
    if (to != kNoRegister) add(Operation::Select, to, held(a), b, condition);
  }
  void set_if(Register to, Condition condition) const {
    if (to != kNoRegister) add(Operation::SetIf, to, kNoRegister, {}, condition);
  }

 private:
  Register held(Register reg) const {
    if (reg != kNoRegister) return reg;
    add(Operation::Move, kScratch, kNoRegister, constant_operand(0));
    return kScratch;
  }

  void add(Operation operation, Register to, Register a, const Operand& b,
           Condition condition = Condition::Unknown) const {
    // One that needs more steps than there is room for only overwrites what the rest would set.
    if (instruction_.step_count < Instruction::kMostSteps) {
      instruction_.add({b, operation, to, a, size_, is_signed_, condition});
    } else {
      const bool sets_flags = operation == Operation::Compare || operation == Operation::Test;
      instruction_.overwrites |= sets_flags ? kFlagsMask : mask_of(to);
    }
  }

  Instruction& instruction_;
  std::uint8_t size_;
  bool is_signed_;
};

inline void branch_if(Condition condition, Address target, Instruction& out) {
  out.flow = Flow::Jump;
  out.target = target;
  out.conditional = true;
  out.condition = condition;
}

// Compares `a` with a number if the condition holds, and else sets the flags to equal or to not
// equal: how `a == 5 || a == 15` is tested without a branch.
inline void lower_conditional_compare(const StepWriter& write, Condition condition, Register a,
                                      std::int64_t number, bool otherwise_equal) {
  const std::int64_t stand_in = otherwise_equal ? number : number + 1;
  write.set_if(kScratch, condition);
  write.compute(Operation::Multiply, kScratch, kScratch, register_operand(a, -stand_in));
  write.compute(Operation::Add, kScratch, kScratch, constant_operand(otherwise_equal ? number : 1));
  // "Not equal" leaves the order open, and so does a Test.
  if (otherwise_equal) {
    write.compare(kScratch, constant_operand(number));
  } else {
    write.compare(kScratch, register_operand(kScratch), Operation::Test);
  }
}

// The two ways of csel and its kin, in AArch64 and Armv8.1-M.
enum class Otherwise : std::uint8_t { Keep, Increment, Invert, Negate };
inline void lower_select(const StepWriter& write, Register to, unsigned condition_field, Register a,
                         Register b, Otherwise otherwise, Instruction& out) {
  const Condition condition = arm_condition(condition_field);
  if (otherwise == Otherwise::Increment && a == kNoRegister && b == kNoRegister) {
    write.set_if(to, arm_condition(condition_field ^ 1));
  } else if (otherwise == Otherwise::Keep || otherwise == Otherwise::Increment) {
    write.select(to, condition, a, register_operand(b, otherwise == Otherwise::Keep ? 0 : 1));
  } else if (b == kNoRegister) {
    write.select(to, condition, a, constant_operand(otherwise == Otherwise::Invert ? -1 : 0));
  } else {
    out.overwrites |= mask_of(to);
  }
}

}  // namespace sizediff

#include "code/rehearsal/player.h"

#include <algorithm>
#include <bit>

namespace sizediff {
namespace {

template <typename Visit>
void for_each_register(std::uint64_t mask, const Visit& visit) {
  for (mask &= mask_of(0, kScratch - 1); mask != 0; mask &= mask - 1) {
    visit(static_cast<Register>(std::countr_zero(mask)));
  }
}

// What comes of an operation that we do not know: it is lost if the processor could work it out
// from a dtype alone.
Word result_of_unknown(std::uint64_t reads, const PaperState& state) {
  unsigned marks = 0;
  bool all_known = true;
  for_each_register(reads, [&](Register r) {
    marks |= state.registers[r].marks;
    all_known &= state.registers[r].is_exact(1);
  });
  return (marks & Word::kLost) != 0 || (all_known && marks != 0) ? kLostWord : Word();
}

// The flags, given that a condition which they left open holds, or does not.
Word given(Word flags, Condition condition, bool is_true) {
  if (condition > Condition::NotEqual) return flags;
  flags.known |= kZeroFlag;
  if ((condition == Condition::Equal) == is_true) flags.bits |= kZeroFlag;
  return flags;
}

}  // namespace

Player::Player(Scripts& scripts, Stage& stage)
    : scripts_(scripts),
      stage_(stage),
      target_(scripts.surroundings().memory.image().target),
      arithmetic_(target_.pointer_size, target_.architecture != Architecture::Arm) {}

Word Player::operand(const Operand& operand, const PaperState& state) const {
  const Word constant = exact(static_cast<std::uint64_t>(operand.constant));
  if (operand.is_constant()) return constant;
  const Word* const registers = state.registers.data();
  Word value = operand.base != kNoRegister ? registers[operand.base] : exact(0);
  if (operand.index != kNoRegister) {
    Word index = registers[operand.index];
    if (operand.index_size != 0) {
      index = arithmetic_.cut(index, operand.index_size, operand.index_signed);
    }
    if (operand.shift != 0) {
      index = arithmetic_.compute(Operation::ShiftLeft, index, exact(operand.shift), 8);
    }
    value = arithmetic_.compute(Operation::Add, value, index, 8);
  }
  return operand.constant == 0 ? value : arithmetic_.compute(Operation::Add, value, constant, 8);
}

Word Player::address_in(const Operand& place, const PaperState& state) const {
  const Word address = arithmetic_.cut(operand(place, state), target_.pointer_size);
  if (address.is_exact() || address.base != kNoIndex || address.is_lost() ||
      place.index != kNoRegister) {
    return address;
  }
  return {static_cast<std::uint64_t>(place.constant), 0, Word::kAstray};
}

Word Player::result_of(const Step& step, const PaperState& state) const {
  const Word& a = state.registers[step.a];
  if (step.operation != Operation::Select && step.operation != Operation::SetIf) {
    const Word b = operand(step.b, state);
    return step.operation <= Operation::MoveUpper
               ? b
               : arithmetic_.compute(step.operation, a, b, step.size);
  }
  const bool selects = step.operation == Operation::Select;
  const Word if_true = selects ? a : exact(1);
  const Word if_false = selects ? operand(step.b, state) : exact(0);
  const std::optional<bool> is_true = holds(step.condition, state.flags);
  Word result = is_true   ? (*is_true ? if_true : if_false)
                : selects ? joined(if_true, if_false)
                          : Word{0, ~std::uint64_t{1}};
  if (is_true && result.is_exact()) result.marks |= state.flags.marks & Word::kSettled;
  if (!is_true && decider_of(state.flags) == Decider::Lost) result.marks |= Word::kLost;
  return result;
}

bool Player::transfer(const Script::Line& line, const Step& step, PaperState& state) {
  Word address = address_in(step.b, state);
  const bool loads = step.operation == Operation::Load;
  if (loads && step.to != kNoRegister) {
    const Word value = stage_.load(state, address, step.size, line.address);
    state.registers[step.to] = arithmetic_.cut(value, step.size, step.is_signed);
    return true;
  }
  if (!loads && step.a != kNoRegister) {
    return stage_.store(state, address, step.size,
                        arithmetic_.cut(state.registers[step.a], step.size));
  }
  const std::uint64_t several =
      loads ? line.instruction.overwrites : line.instruction.stored_registers;
  if (target_.architecture != Architecture::Arm || std::popcount(several) * 4 != step.size) {
    accesses_.push_back(address);
    if (!loads) stage_.spoil(state, address, exact(step.size));
    return true;
  }
  for_each_register(several, [&](Register r) {
    if (loads) {
      state.registers[r] = arithmetic_.cut(stage_.load(state, address, 4, line.address), 4);
    } else {
      stage_.store(state, address, 4, state.registers[r]);
    }
    if (address.base != Word::kInStack && !address.says_nothing()) address.bits += 4;
  });
  loaded_ = loads ? several : 0;
  return true;
}

bool Player::play_steps(const Script::Line& line, std::span<const Step> steps, PaperState& state) {
  for (const Step& step : steps) {
    if (step.operation == Operation::Load || step.operation == Operation::Store) {
      if (!transfer(line, step, state)) return false;
    } else if (step.operation == Operation::Compare || step.operation == Operation::Test) {
      state.flags =
          flags_of(step.operation, state.registers[step.a], operand(step.b, state), step.size);
    } else if (step.to != kNoRegister) {
      state.registers[step.to] = arithmetic_.cut(result_of(step, state), step.size, step.is_signed);
    }
  }
  return true;
}

bool Player::needs_fine_print(const Instruction& instruction) const {
  if (instruction.flow != Flow::Next) return false;
  if (instruction.overwrites != 0) return true;
  // Arm's vector registers are not followed, and Capstone would carry an `it` over to its next
  // text.
  if (instruction.step_count == 0) return target_.architecture != Architecture::Arm;
  const Step& first = instruction.steps[0];
  if (target_.architecture == Architecture::AArch64 && first.operation == Operation::SetIf) {
    return true;
  }
  const bool is_x86 = target_.architecture == Architecture::X86_64;
  return std::ranges::any_of(instruction.used_steps(), [&](const Step& step) {
    return (step.operation == Operation::Load && step.to == kNoRegister) ||
           (step.operation == Operation::Store && step.a == kNoRegister) ||
           (is_x86 && step.to < kScratch && (step.size < 4 || step.operation == Operation::SetIf));
  });
}

void Player::play_copy(const Copy& copy, PaperState& state) {
  const auto address_of = [&](const Spot& spot) {
    if (spot.kind == Spot::Kind::Vector) return exact(vector_address(spot.number) + spot.offset);
    const bool is_at_hand = spot.kind == Spot::Kind::Memory && spot.number < accesses_.size();
    return is_at_hand ? accesses_[spot.number] : Word();
  };
  const unsigned word = std::min(copy.size, 8U);
  if (copy.to.kind == Spot::Kind::Integer) {
    state.registers[copy.to.number] =
        arithmetic_.cut(stage_.load(state, address_of(copy.from), word), word);
  } else if (copy.from.kind == Spot::Kind::Integer) {
    stage_.store(state, address_of(copy.to), word,
                 arithmetic_.cut(state.registers[copy.from.number], word));
  } else if (copy.to.kind != Spot::Kind::Unknown) {
    stage_.copy(state, address_of(copy.to), address_of(copy.from), exact(copy.size));
  }
}

bool Player::play_fine_print(Script::Line& line, const FinePrint& print, PaperState& state) {
  constexpr Register kRcx = 1;
  constexpr Register kRsi = 6;
  constexpr Register kRdi = 7;
  auto& registers = state.registers;
  const Instruction& instruction = line.instruction;
  const Word before = registers[print.target];
  const Word counted = registers[std::min<int>(std::countr_zero(print.reads), kNoRegister)];
  const Word unknown = result_of_unknown(print.reads, state);
  if (print.repeated_size != 0) {
    const Word size =
        arithmetic_.compute(Operation::Multiply, registers[kRcx], exact(print.repeated_size), 8);
    stage_.copy(state, registers[kRdi], print.repeats_copy ? registers[kRsi] : Word(), size);
    registers[kRcx] = registers[kRdi] = {};
    if (print.repeats_copy) registers[kRsi] = {};
    return true;
  }
  accesses_.clear();
  loaded_ = 0;
  if (!play_steps(line, print.steps.empty() ? instruction.used_steps() : print.steps, state)) {
    return false;
  }
  if (print.steps.empty()) {
    for_each_register(instruction.overwrites & ~loaded_,
                      [&](Register r) { registers[r] = unknown; });
    if ((instruction.overwrites & kFlagsMask) != 0) state.flags = unknown;
  }
  for (const Copy& copy : print.copies) play_copy(copy, state);
  if (print.counted_size != 0 && counted.is_exact(print.counted_size)) {
    const int zeros = std::countl_zero(counted.bits & mask_of_bytes(print.counted_size));
    registers[print.target] =
        exact(static_cast<std::uint64_t>(zeros - 8 * (8 - print.counted_size)), counted.marks);
  }
  if (print.partial_size != 0 && registers[print.target] != before) {
    const Word upper =
        arithmetic_.compute(Operation::And, before, exact(~mask_of_bytes(print.partial_size)), 8);
    Word low = arithmetic_.cut(registers[print.target], print.partial_size);
    low.bits |= upper.bits;
    low.known &= upper.known;
    registers[print.target] = low;
  }
  return true;
}

bool Player::play(Script::Line& line, PaperState& state) {
  if (!needs_fine_print(line.instruction)) {
    return play_steps(line, line.instruction.used_steps(), state);
  }
  const FinePrint& print = scripts_.fine_print_of(line);
  if (!print.condition) return play_fine_print(line, print, state);
  const std::optional<bool> compares = holds(*print.condition, state.flags);
  const bool is_lost = !compares && decider_of(state.flags) == Decider::Lost;
  const Word otherwise = {print.other_flags, 15};
  play_steps(line, print.steps, state);
  if (compares != true) state.flags = compares ? otherwise : joined_flags(otherwise, state.flags);
  if (is_lost) state.flags.marks |= Word::kLost;
  return true;
}

bool Player::play_if(Script::Line& line, Condition condition, PaperState& state) {
  if (const std::optional<bool> runs = holds(condition, state.flags)) {
    if (*runs) state.last_branch = Decider::Dtypes;
    return !*runs || play(line, state);
  }
  const bool is_lost = decider_of(state.flags) == Decider::Lost;
  PaperState played = state;
  played.flags = given(state.flags, condition, true);
  state.flags = given(state.flags, condition, false);
  if (!play(line, played)) return true;
  // The stack pointer moves only on the way to a return under the same condition.
  const Register stack_pointer = target_.convention.stack_pointer;
  played.registers[stack_pointer] = state.registers[stack_pointer];
  state.join(played);
  if (!is_lost) return true;
  state.flags.marks |= Word::kLost;
  for (const Step& step : line.instruction.used_steps()) {
    if (step.to < kScratch) state.registers[step.to].marks |= Word::kLost;
  }
  return true;
}

}  // namespace sizediff

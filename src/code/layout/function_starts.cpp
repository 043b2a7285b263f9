#include "code/layout/function_starts.h"

#include <algorithm>

namespace sizediff {
namespace {

// A conditional branch that goes further may be a tail call.
constexpr Address kLongestInnerBranch = 512;

// Each round finds the functions that the last round's functions jump to.
constexpr int kMostRounds = 4;

bool may_end_function(const Instruction& instruction) {
  return instruction.flow != Flow::Next && !instruction.conditional;
}

bool saves_registers(const Instruction& instruction) {
  const Step& step = instruction.steps[0];
  return instruction.step_count > 1 && step.operation == Operation::Store && step.b.constant < 0;
}

// A function saves the link register before it calls or pops it. What does not is the target of a
// far jump, for which Thumb-1 has only `bl`.
bool is_far_jump(const Instruction& call, const Body& stretch, const Memory& memory) {
  constexpr int kFarthestLook = 400;
  constexpr std::uint8_t kPopWithCounter = 0xbd;
  if (!memory.image().target.m_profile || call.size != 4) return false;
  Index i = stretch.instruction_at(call.target);
  for (int n = 0; n < kFarthestLook && i < stretch.count; ++n) {
    const Instruction& next = stretch.instructions()[i];
    if (saves_registers(next)) return false;
    if (next.flow == Flow::Return)
      return memory.bytes_from(stretch.addresses[i])[1] == kPopWithCounter;
    if (next.is_call()) return n > 0;
    const bool jumps = next.flow == Flow::Jump && !next.conditional;
    // Wider instructions are Thumb-2's, which has far jumps of its own.
    if (next.size == 4 || (!jumps && may_end_function(next) && next.flow != Flow::Nop))
      return false;
    i = jumps ? stretch.instruction_at(next.target) : i + 1;
  }
  return false;
}

// An address that is formed here is that of a table, or of the case that its entries count from.
bool is_before_table_jump(const Body& stretch, Index at) {
  constexpr Index kFarthestJump = 4;
  if (stretch.instructions()[at].steps[0].operation != Operation::MoveAddress) return false;
  const auto next = std::upper_bound(stretch.branches.begin(), stretch.branches.end(), at);
  return next != stretch.branches.end() && *next - at <= kFarthestJump &&
         stretch.instructions()[*next].flow == Flow::JumpIndirect;
}

}  // namespace

void FunctionStarts::search(const Body& stretch) {
  Address branched_to = 0;
  Address runs_into = 0;
  for (Index i = 0; i < stretch.count; ++i) {
    const Instruction& instruction = stretch.instructions()[i];
    const Address at = stretch.addresses[i];
    if (at != runs_into && (at > branched_to || saves_registers(instruction)))
      possible_.push_back(at);
    runs_into = may_end_function(instruction) ? 0 : at + instruction.size;
    if (instruction.flow == Flow::Call && !is_far_jump(instruction, stretch, memory_))
      called_.push_back(instruction.target);
    const Address distance = std::max(at, instruction.target) - std::min(at, instruction.target);
    if (instruction.flow == Flow::Jump &&
        (!instruction.conditional || distance >= kLongestInnerBranch)) {
      jumps_.push_back({at, instruction.target});
    } else if (instruction.flow == Flow::Jump) {
      branched_to = std::max(branched_to, instruction.target);
    }
    if (!is_before_table_jump(stretch, i)) note_formed_pointers(instruction);
  }
}

// Without its lowest bit, a pointer into Thumb code is an entry of a jump table.
void FunctionStarts::note_pointer(Address address) {
  const Target& target = memory_.image().target;
  if (target.pointer_size == 4) address &= 0xffffffff;
  const Section* section = memory_.section_at(address);
  if (section != nullptr && section->content == Content::Code &&
      (!target.m_profile || (address & 1) != 0)) {
    pointed_to_.push_back(memory_.without_thumb_bit(address));
  }
}

void FunctionStarts::note_formed_pointers(const Instruction& instruction) {
  const Target& target = memory_.image().target;
  for (const Step& step : instruction.used_steps()) {
    const bool constant = step.b.is_constant();
    const auto number = static_cast<Address>(step.b.constant);
    if (constant && step.operation == Operation::Add && upper_[step.a] != 0) {
      note_pointer(upper_[step.a] + number);
    } else if (constant && step.operation == Operation::Load && step.size == target.pointer_size) {
      note_pointer(memory_.read(number, step.size).value_or(0));
    } else if (constant && target.pointer_size == 8 &&
               (step.operation == Operation::MoveAddress ||
                (step.operation == Operation::Move && !target.position_independent))) {
      note_pointer(number);
    }
    upper_[step.to] = step.operation == Operation::MoveUpper ? number : 0;
  }
}

// Elsewhere than in Thumb code a word of data that points to code may be a jump table's entry.
void FunctionStarts::note_data_pointers() {
  const Image& image = memory_.image();
  const unsigned size = image.target.pointer_size;
  for (const Section& section : image.sections) {
    const bool telling = lists_entry_points(section.purpose) ||
                         (image.target.m_profile && section.content == Content::Data);
    if (!section.mapped || !telling || image.target.position_independent) continue;
    for (std::size_t at = 0; at + size <= section.bytes.size(); at += size) {
      note_pointer(memory_.read(section.address + at, size).value_or(0));
    }
  }
}

std::vector<Address> FunctionStarts::finish() {
  note_data_pointers();
  std::sort(possible_.begin(), possible_.end());
  const auto is_possible = [&](Address at) {
    return std::binary_search(possible_.begin(), possible_.end(), at);
  };

  std::vector<Address> starts = std::move(called_);
  starts.push_back(memory_.image().entry);
  for (const Pointer& pointer : memory_.image().pointers) starts.push_back(pointer.target);
  std::copy_if(pointed_to_.begin(), pointed_to_.end(), std::back_inserter(starts), is_possible);
  for (int round = 0;; ++round) {
    std::sort(starts.begin(), starts.end());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    if (round == kMostRounds) return starts;
    const auto known = static_cast<std::ptrdiff_t>(starts.size());
    const auto function_at = [&](Address at) {
      return std::upper_bound(starts.begin(), starts.begin() + known, at);
    };
    for (const Jump& jump : jumps_) {
      if (function_at(jump.from) != function_at(jump.to) && is_possible(jump.to))
        starts.push_back(jump.to);
    }
  }
}

}  // namespace sizediff

// Carries out single instructions in a run on paper, all but their jumps and calls.
#pragma once

#include "code/rehearsal/script.h"
#include "code/rehearsal/stage.h"

namespace sizediff {

class Player {
 public:
  Player(Scripts& scripts, Stage& stage);

  // These return false where the instruction leaves an error in the context.
  bool play(Script::Line& line, PaperState& state);
  // As `play`, for one that takes effect only if its condition holds.
  bool play_if(Script::Line& line, Condition condition, PaperState& state);

 private:
  bool needs_fine_print(const Instruction& instruction) const;
  bool play_steps(const Script::Line& line, std::span<const Step> steps, PaperState& state);
  bool play_fine_print(Script::Line& line, const FinePrint& print, PaperState& state);
  void play_copy(const Copy& copy, PaperState& state);
  bool transfer(const Script::Line& line, const Step& step, PaperState& state);
  Word operand(const Operand& operand, const PaperState& state) const;
  Word address_in(const Operand& operand, const PaperState& state) const;
  Word result_of(const Step& step, const PaperState& state) const;

  Scripts& scripts_;
  Stage& stage_;
  const Target& target_;
  Arithmetic arithmetic_;
  // Where the instruction at hand reads or writes what is no integer register.
  std::vector<Word> accesses_;
  // The registers that it loads all at once, as Arm's ldm does.
  std::uint64_t loaded_ = 0;
};

// For a branch whose condition the flags leave open.
inline Decider decider_of(const Word& flags) {
  return flags.marks != 0 ? Decider::Lost : Decider::Inputs;
}

}  // namespace sizediff

// Which values of one unknown reach each block, and what that shows of its cases.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "code/switches/switch_candidates.h"
#include "code/switches/switches.h"

namespace sizediff {

class SwitchFlow {
 public:
  SwitchFlow(const FunctionView& function, std::span<const BlockFacts> facts, Candidate candidate);

  // Returns false if this is surely no dtype switch.
  bool run();

  const Switch& result() const { return result_; }
  const Candidate& candidate() const { return candidate_; }

  // The values whose case the block lies in; 0 where it lies in none.
  Lanes case_of(Index block) const;

  Index first_case_rank() const;

 private:
  struct Arm {
    Index from;
    Index to;
    Lanes lanes;
    bool in_table;
  };

  std::span<const Arm> arms_into(Index block) const;
  bool tells_dtypes_apart() const;
  void read_promotions();
  Lanes promoted_into(Lanes values) const;
  Lanes without_promoted(Lanes values) const;
  Lanes kept_by_case(Index block, Lanes values) const;
  void spread(bool cases_keep_values);
  void read_fallback(Index block);
  void read_message(Index block, int depth);
  void read_cases();
  Lanes short_cuts() const;
  bool is_before_more_tests(Index block, Lanes values) const;
  void read_stubs();
  void read_own_blocks();

  const FunctionView& function_;
  const FlowGraph& graph_;
  std::span<const BlockFacts> facts_;
  Candidate candidate_;
  // In the order of the tests and their edges, and in that of their targets.
  std::vector<Arm> arms_;
  std::vector<Arm> by_target_;
  std::vector<std::pair<Lanes, Lanes>> promotions_;
  std::vector<Lanes> reaching_;
  std::vector<std::uint8_t> is_test_;
  Switch result_;
};

}  // namespace sizediff

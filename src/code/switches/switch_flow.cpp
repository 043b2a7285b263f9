#include "code/switches/switch_flow.h"

#include <algorithm>
#include <array>
#include <map>

namespace sizediff {
namespace {

// A case that is shorter than this, and calls nothing, may be just a jump into another.
constexpr Index kLongestStub = 12;

}  // namespace

SwitchFlow::SwitchFlow(const FunctionView& function, std::span<const BlockFacts> facts,
                       Candidate candidate)
    : function_(function), graph_(function.graph), facts_(facts), candidate_(std::move(candidate)) {
  for (const Index test : candidate_.tests) {
    for (const Edge& edge : graph_.edges(test)) {
      const Decision& decision = function.seen.decisions[test];
      arms_.push_back({test, edge.to,
                       lanes_along(edge, decision, candidate_.unknown, function.values),
                       decision.table_index != Value::None});
    }
  }
}

std::span<const SwitchFlow::Arm> SwitchFlow::arms_into(Index block) const {
  const auto first = std::partition_point(by_target_.begin(), by_target_.end(),
                                          [&](const Arm& arm) { return arm.to < block; });
  return {first, std::partition_point(first, by_target_.end(),
                                      [&](const Arm& arm) { return arm.to == block; })};
}

bool SwitchFlow::run() {
  if (!tells_dtypes_apart()) return false;
  read_promotions();
  spread(false);
  read_cases();
  if (result_.live == 0 || (result_.case_count < 2 && result_.fallback == Fallback::Continues)) {
    return false;
  }
  by_target_ = arms_;
  std::stable_sort(by_target_.begin(), by_target_.end(),
                   [](const Arm& a, const Arm& b) { return a.to < b.to; });
  spread(true);
  read_own_blocks();
  result_.width = static_cast<std::uint8_t>(candidate_.width);
  const auto& at_entry = function_.seen.at_entry;
  result_.on_argument =
      std::find(at_entry.begin(), at_entry.end(), candidate_.unknown) != at_entry.end();
  const Values::Place place = function_.values.loaded_from(candidate_.unknown);
  if (place.base != Value::None && place.offset >= 0 && place.offset < 0x1000) {
    result_.field = static_cast<std::int32_t>(place.offset);
  }
  return result_.own != 0 || result_.case_count >= 2;
}

Lanes SwitchFlow::case_of(Index block) const {
  const Lanes values = reaching_[block];
  if ((values & kImpossibleLanes) != 0) return 0;
  const Lanes live = without_promoted(result_.live);
  const Lanes own = without_promoted(values & result_.live);
  return (live & ~own) == 0 && !std::has_single_bit(live) ? 0 : own;
}

Index SwitchFlow::first_case_rank() const {
  const auto order = graph_.order();
  return static_cast<Index>(std::find_if(order.begin(), order.end(),
                                         [&](Index b) {
                                           return b >= kEntryBlock && !facts_[b].error &&
                                                  case_of(b) != 0;
                                         }) -
                            order.begin());
}

// Flags and sign tests single out nothing but 0 and 1.
bool SwitchFlow::tells_dtypes_apart() const {
  const auto is_flat = [](Lanes lanes) {
    const Lanes rest = lanes & kDtypeLanes & ~Lanes{3};
    return rest == 0 || rest == (kDtypeLanes & ~Lanes{3});
  };
  const Values::Place place = function_.values.loaded_from(candidate_.unknown);
  const DtypeEnum& dtypes = *candidate_.dtypes;
  const bool reads_dtype =
      dtypes.offset >= 0 && place.base != Value::None && place.offset == dtypes.offset;
  const bool fails_otherwise = std::any_of(arms_.begin(), arms_.end(), [&](const Arm& arm) {
    const BlockFacts& to = facts_[arm.to];
    return to.message == Message::UnhandledDtype || (reads_dtype && to.error && !to.returns);
  });
  return fails_otherwise || !std::all_of(arms_.begin(), arms_.end(),
                                         [&](const Arm& arm) { return is_flat(arm.lanes); });
}

void SwitchFlow::read_promotions() {
  const DtypeEnum& dtypes = *candidate_.dtypes;
  const auto lane_of = [&](const std::string& name) {
    const auto found = std::find(dtypes.names.begin(), dtypes.names.end(), name);
    return found != dtypes.names.end() ? lane(static_cast<unsigned>(found - dtypes.names.begin()))
                                       : 0;
  };
  for (const auto& [from, to] : dtypes.computed_as)
    promotions_.emplace_back(lane_of(from), lane_of(to));
}

Lanes SwitchFlow::promoted_into(Lanes values) const {
  Lanes promoted = 0;
  for (const auto& [from, to] : promotions_) promoted |= (values & to) != 0 ? from : 0;
  return promoted;
}

Lanes SwitchFlow::without_promoted(Lanes values) const {
  return values & ~(result_.promoted & promoted_into(values));
}

// A case keeps its value where others merely jump into it: those computed as it, a few that fall
// through, or a path on which the compiler knew the value and so went round the table. Where all
// the others come in, it is the code after the switch.
Lanes SwitchFlow::kept_by_case(Index block, Lanes values) const {
  if (facts_[block].error) return values;
  Lanes joined = 0;
  bool bypassed = false;
  for (const Index from : graph_.predecessors(block)) {
    if (is_test_[from] != 0 || !graph_.is_reached(from) || graph_.leads_back(from, block)) continue;
    if ((reaching_[from] & kImpossibleLanes) != 0 && !facts_[from].error) {
      bypassed = true;
    } else {
      joined |= reaching_[from];
    }
  }
  const std::span<const Arm> arms = arms_into(block);
  Lanes direct = 0;
  for (const Arm& arm : arms) {
    if (!graph_.leads_back(arm.from, block)) direct |= arm.lanes & reaching_[arm.from];
  }

  for (const Arm& arm : arms) {
    const Lanes own = arm.lanes & reaching_[arm.from];
    if (!is_one_dtype(own)) continue;
    if (without_promoted(values) != values && (own & result_.promoted) != 0) continue;
    const Lanes expected = own | promoted_into(own);
    const Lanes others = result_.live & ~expected;
    const Lanes joining = joined & ~expected;
    const bool few = std::popcount(joining) <= 2 && joining != others && (joining & ~others) == 0;
    if ((direct & ~expected) == 0 &&
        (bypassed ? arm.in_table && joining == 0 : joining == 0 || few)) {
      const bool is_join = others == 0 && (values & ~result_.promoted) != own;
      return is_join ? values : own;
    }
  }
  return values;
}

void SwitchFlow::spread(bool cases_keep_values) {
  reaching_.assign(graph_.size(), 0);
  is_test_.assign(graph_.size(), 0);
  for (const Arm& arm : arms_) is_test_[arm.from] = 1;
  std::vector<bool> is_arm(graph_.size());
  for (const Arm& arm : arms_) is_arm[arm.to] = true;
  reaching_[kEntryBlock] = kAllLanes;
  auto arm = arms_.begin();
  for (const Index b : graph_.order()) {
    if (cases_keep_values && is_arm[b] && !std::has_single_bit(reaching_[b])) {
      reaching_[b] = kept_by_case(b, reaching_[b]);
    }
    for (const Edge& edge : graph_.edges(b)) {
      const Lanes lanes = is_test_[b] != 0 ? (arm++)->lanes : kAllLanes;
      if (!graph_.leads_back(b, edge.to)) reaching_[edge.to] |= reaching_[b] & lanes;
    }
  }
}

void SwitchFlow::read_fallback(Index block) {
  result_.fallback =
      std::max(result_.fallback, facts_[block].returns ? Fallback::Reports : Fallback::Aborts);
  read_message(block, 4);
}

// The message may lie in a tail that several error paths share, behind more tests.
void SwitchFlow::read_message(Index block, int depth) {
  if (depth == 0 || !facts_[block].error) return;
  result_.message = std::max(result_.message, facts_[block].message);
  if (graph_.edges(block).size() > 2) return;
  for (const Edge& edge : graph_.edges(block)) read_message(edge.to, depth - 1);
}

void SwitchFlow::read_cases() {
  std::map<Index, Lanes> entries;
  for (const Arm& arm : arms_) {
    const Lanes values = arm.lanes & reaching_[arm.from];
    if (values != 0) entries[arm.to] |= values;
  }
  std::vector<Lanes> cases;
  Lanes aborting = 0;
  bool others_go_on = false;
  Message open_message = Message::None;
  for (const auto& [block, values] : entries) {
    const bool is_default = (values & kImpossibleLanes) != 0;
    if (facts_[block].error) {
      if (is_default) read_fallback(block);
      if (is_one_dtype(values)) result_.failing |= values;
      if (!is_default && !facts_[block].returns) aborting |= values;
    } else if (is_default) {
      if (is_test_[block] != 0) continue;
      others_go_on = true;
      open_message = std::max(open_message, facts_[block].message);
    } else if (!is_before_more_tests(block, values)) {
      result_.live |= values;
      if (std::find(cases.begin(), cases.end(), values) == cases.end()) cases.push_back(values);
    }
  }
  if (result_.fallback == Fallback::Continues) {
    result_.message = std::min(open_message, Message::Other);
  }
  if (others_go_on && result_.live != 0 && result_.message != Message::UnhandledDtype) {
    result_.live &= ~short_cuts();
    std::erase_if(cases, [&](Lanes values) { return (values & result_.live) == 0; });
  }
  // With no messages the dropped cases share one abort, which a default that returns sets apart.
  if (result_.fallback == Fallback::Reports) result_.failing |= aborting;
  result_.failing &= ~result_.live;
  result_.case_count = static_cast<std::uint8_t>(std::min<std::size_t>(cases.size(), 255));
  read_stubs();
}

// A compiler gives some values of a test on dtypes a short cut past later tests. Such a way only
// moves and compares numbers, and ends in a test that the values without a case come to as well.
Lanes SwitchFlow::short_cuts() const {
  constexpr Index kLongestTest = 4;
  const std::span<const Instruction> code = function_.body.instructions();
  const auto only_tests = [&](const Instruction& instruction) {
    const std::span<const Step> steps = instruction.used_steps();
    if (instruction.flow == Flow::Jump || instruction.flow == Flow::Nop) return true;
    return instruction.flow == Flow::Next && !steps.empty() &&
           std::none_of(steps.begin(), steps.end(), [](const Step& step) {
             return step.operation == Operation::Store ||
                    step.operation == Operation::MoveAddress ||
                    (step.operation == Operation::Load && step.to == kNoRegister);
           });
  };
  Lanes working = 0;
  Lanes joining = 0;
  std::array<Index, kLaneCount> length{};
  for (const Index b : graph_.order()) {
    const Lanes values = reaching_[b];
    if (b < kEntryBlock || (values & kImpossibleLanes) != 0 || facts_[b].error) continue;
    const Block& block = graph_[b];
    if (!std::all_of(code.begin() + block.first, code.begin() + block.end, only_tests))
      working |= values;
    for_each_lane(values, [&](unsigned i) {
      length[i] += block.end - block.first;
      if (length[i] >= kLongestStub) working |= lane(i);
    });
    for (const Edge& edge : graph_.edges(b)) {
      if ((reaching_[edge.to] & kImpossibleLanes) == 0 || facts_[edge.to].error) continue;
      const bool is_test = graph_.edges(edge.to).size() == 2 && !graph_.leads_back(b, edge.to) &&
                           graph_[edge.to].end - graph_[edge.to].first <= kLongestTest;
      (is_test ? joining : working) |= values;
    }
  }
  for (const SeenReference& reference : function_.seen.references) {
    const Index b = graph_.block_of(reference.instruction);
    if ((reaching_[b] & kImpossibleLanes) == 0 && !facts_[b].error) working |= reaching_[b];
  }
  return joining & ~working;
}

// As between a range check and the table: the values are yet to be told apart.
bool SwitchFlow::is_before_more_tests(Index block, Lanes values) const {
  return !is_one_dtype(values) &&
         std::any_of(candidate_.tests.begin(), candidate_.tests.end(), [&](Index test) {
           return test == block ||
                  (reaching_[test] == values && graph_[test].rank > graph_[block].rank);
         });
}

void SwitchFlow::read_stubs() {
  const Lanes promotable = result_.live & promoted_into(result_.live);
  if (promotable == 0) return;
  std::array<Index, kLaneCount> length{};
  for (const Index b : graph_.order()) {
    if ((reaching_[b] & ~promotable) != 0 || facts_[b].error) continue;
    const Index cost = facts_[b].calls ? kLongestStub : graph_[b].end - graph_[b].first;
    for_each_lane(reaching_[b], [&](unsigned i) { length[i] += cost; });
  }
  // A stub must lead into the other's case, and not just to the end of the switch.
  Lanes joined = 0;
  for (const Index b : graph_.order()) {
    const Lanes values = reaching_[b];
    if (b < kEntryBlock || facts_[b].error || is_test_[b] != 0) continue;
    const Lanes promoted = values & promoted_into(values);
    if (std::has_single_bit(values & ~promoted)) joined |= promoted;
  }
  for_each_lane(promotable & joined,
                [&](unsigned i) { result_.promoted |= length[i] < kLongestStub ? lane(i) : 0; });
}

void SwitchFlow::read_own_blocks() {
  for (const Index b : graph_.order()) {
    const Lanes values = b >= kEntryBlock && !facts_[b].error ? case_of(b) : 0;
    if (!is_one_dtype(values)) continue;
    result_.own |= values;
    if (facts_[b].checks_selection) result_.guarded |= values;
  }
}

}  // namespace sizediff

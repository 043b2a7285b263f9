#include "code/switches.h"

#include <algorithm>
#include <map>

namespace sizediff {
namespace {

// They keep the numbers of paths and zones within 16 bits, and the time within reason.
constexpr std::size_t kMostCandidates = 600;
constexpr std::size_t kMostPaths = 4000;
// A case that is shorter than this, and calls nothing, may be just a jump into another.
constexpr Index kLongestStub = 12;

// The blocks that branch on one unknown, in reverse postorder.
struct Candidate {
  Value unknown = Value::None;
  unsigned width = 0;
  std::vector<Index> tests;
};

const DtypeEnum* enum_of_width(const Rulebook& rulebook, unsigned width) {
  for (const Runtime& runtime : rulebook.runtimes()) {
    const std::vector<unsigned>& sizes = runtime.dtypes.sizes;
    if (!runtime.dtypes.names.empty() &&
        (width == 0 || std::find(sizes.begin(), sizes.end(), width) != sizes.end())) {
      return &runtime.dtypes;
    }
  }
  return nullptr;
}

// Nearly every value is compared with something. A dtype switch has a table, or sends some values
// straight to an error path, or else compares a field several times.
std::vector<Candidate> find_candidates(const FunctionView& function,
                                       std::span<const BlockFacts> facts) {
  struct Test {
    Value unknown;
    Index rank;
    bool narrow;
    bool telling;
    bool in_error_path;
  };
  const Values& values = function.values;
  thread_local std::vector<Test> tests;
  tests.clear();
  for (const Index b : function.graph.order()) {
    const Decision& decision = function.seen.decisions[b];
    const Index rank = function.graph[b].rank;
    const bool error = facts[b].error;
    if (decision.table_index != Value::None) {
      tests.push_back({decision.table_index, rank, decision.narrow_index, !error, error});
    } else if (decision.condition != Value::None &&
               values.source(decision.condition) != decision.condition) {
      const std::span<const Edge> edges = function.graph.edges(b);
      const bool fails =
          std::any_of(edges.begin(), edges.end(), [&](const Edge& e) { return facts[e.to].error; });
      tests.push_back({values.source(decision.condition), rank,
                       values.is_narrow(decision.condition), fails && !error, error});
    }
  }
  std::sort(tests.begin(), tests.end(), [](const Test& a, const Test& b) {
    return a.unknown != b.unknown ? a.unknown < b.unknown : a.rank < b.rank;
  });

  std::vector<Candidate> candidates;
  for (auto first = tests.begin(); first != tests.end() && candidates.size() < kMostCandidates;) {
    const Value unknown = first->unknown;
    const auto end =
        std::find_if(first, tests.end(), [&](const Test& t) { return t.unknown != unknown; });
    const bool narrow = std::any_of(first, end, [](const Test& t) { return t.narrow; });
    const unsigned width = narrow ? 1 : values.loaded_size(unknown);
    const bool telling = std::any_of(first, end, [](const Test& t) { return t.telling; });
    // Tests in error paths only tell the values that fail from one another.
    const bool repeated =
        std::count_if(first, end, [](const Test& t) { return !t.in_error_path; }) >= 2;
    if ((telling ? width != 0 || repeated : repeated && width != 0) &&
        enum_of_width(function.surroundings.rulebook, width) != nullptr) {
      Candidate& candidate = candidates.emplace_back(Candidate{unknown, width});
      for (; first != end; ++first) candidate.tests.push_back(function.graph.order()[first->rank]);
    }
    first = end;
  }
  return candidates;
}

// What one unknown's values reach.
class SwitchFlow {
 public:
  SwitchFlow(const FunctionView& function, std::span<const BlockFacts> facts, Candidate candidate)
      : function_(function),
        graph_(function.graph),
        facts_(facts),
        candidate_(std::move(candidate)) {
    for (const Index test : candidate_.tests) {
      for (const Edge& edge : graph_.edges(test)) {
        const Decision& decision = function.seen.decisions[test];
        arms_.push_back({test, edge.to,
                         lanes_along(edge, decision, candidate_.unknown, function.values),
                         decision.table_index != Value::None});
      }
    }
  }

  // Returns false if this is surely no dtype switch.
  bool run() {
    if (!tells_dtypes_apart()) return false;
    read_promotions();
    spread(false);
    read_cases();
    if (result_.live == 0 || (result_.case_count < 2 && result_.fallback == Fallback::Continues)) {
      return false;
    }
    spread(true);
    read_own_blocks();
    result_.width = static_cast<std::uint8_t>(candidate_.width);
    const Values::Place place = function_.values.loaded_from(candidate_.unknown);
    if (place.base != Value::None && place.offset >= 0 && place.offset < 0x1000) {
      result_.field = static_cast<std::int32_t>(place.offset);
    }
    return result_.own != 0 || result_.case_count >= 2;
  }

  const Switch& result() const { return result_; }
  const Candidate& candidate() const { return candidate_; }

  // The values whose case the block lies in; 0 where it lies in none.
  Lanes case_of(Index block) const {
    const Lanes values = reaching_[block];
    if ((values & kImpossibleLanes) != 0) return 0;
    const Lanes live = without_promoted(result_.live);
    const Lanes own = without_promoted(values & result_.live);
    return (live & ~own) == 0 && !std::has_single_bit(live) ? 0 : own;
  }

  Index first_case_rank() const {
    const auto order = graph_.order();
    return static_cast<Index>(std::find_if(order.begin(), order.end(),
                                           [&](Index b) {
                                             return b >= kEntryBlock && !facts_[b].error &&
                                                    case_of(b) != 0;
                                           }) -
                              order.begin());
  }

 private:
  struct Arm {
    Index from;
    Index to;
    Lanes lanes;
    bool in_table;
  };

  // Flags and sign tests single out nothing but 0 and 1.
  bool tells_dtypes_apart() const {
    const auto is_flat = [](Lanes lanes) {
      const Lanes rest = lanes & kDtypeLanes & ~Lanes{3};
      return rest == 0 || rest == (kDtypeLanes & ~Lanes{3});
    };
    const Values::Place place = function_.values.loaded_from(candidate_.unknown);
    const DtypeEnum& dtypes = *enum_of_width(function_.surroundings.rulebook, candidate_.width);
    const bool reads_dtype =
        dtypes.offset >= 0 && place.base != Value::None && place.offset == dtypes.offset;
    const bool fails_otherwise = std::any_of(arms_.begin(), arms_.end(), [&](const Arm& arm) {
      const BlockFacts& to = facts_[arm.to];
      return to.message == Message::UnhandledDtype || (reads_dtype && to.error && !to.returns);
    });
    return fails_otherwise || !std::all_of(arms_.begin(), arms_.end(),
                                           [&](const Arm& arm) { return is_flat(arm.lanes); });
  }

  void read_promotions() {
    const DtypeEnum& dtypes = *enum_of_width(function_.surroundings.rulebook, candidate_.width);
    const auto lane_of = [&](const std::string& name) {
      const auto found = std::find(dtypes.names.begin(), dtypes.names.end(), name);
      return found != dtypes.names.end() ? lane(static_cast<unsigned>(found - dtypes.names.begin()))
                                         : 0;
    };
    for (const auto& [from, to] : dtypes.computed_as)
      promotions_.emplace_back(lane_of(from), lane_of(to));
  }

  Lanes promoted_into(Lanes values) const {
    Lanes promoted = 0;
    for (const auto& [from, to] : promotions_) promoted |= (values & to) != 0 ? from : 0;
    return promoted;
  }

  Lanes without_promoted(Lanes values) const {
    return values & ~(result_.promoted & promoted_into(values));
  }

  // A case keeps its value where others merely jump into it: those computed as it, a few that fall
  // through, or a path on which the compiler knew the value and so went round the table. Where all
  // the others come in, it is the code after the switch.
  Lanes kept_by_case(Index block, Lanes values) const {
    for (const Arm& arm : arms_) {
      const Lanes own = arm.lanes & reaching_[arm.from];
      if (arm.to != block || !is_one_dtype(own) || facts_[block].error) continue;
      if (without_promoted(values) != values && (own & result_.promoted) != 0) continue;
      Lanes joining = 0;
      Lanes direct = 0;
      bool bypassed = false;
      for (const Index from : graph_.predecessors(block)) {
        if (!graph_.is_reached(from) || graph_.leads_back(from, block)) continue;
        if (is_test_[from] != 0) {
          for (const Arm& other : arms_) {
            if (other.from == from && other.to == block) direct |= other.lanes & reaching_[from];
          }
        } else if ((reaching_[from] & kImpossibleLanes) != 0 && !facts_[from].error) {
          bypassed = true;
        } else {
          joining |= reaching_[from];
        }
      }
      const Lanes expected = own | promoted_into(own);
      const Lanes others = result_.live & ~expected;
      joining &= ~expected;
      const bool few = std::popcount(joining) <= 2 && joining != others && (joining & ~others) == 0;
      if ((direct & ~expected) == 0 &&
          (bypassed ? arm.in_table && joining == 0 : joining == 0 || few)) {
        const bool is_join = others == 0 && (values & ~result_.promoted) != own;
        return is_join ? values : own;
      }
    }
    return values;
  }

  void spread(bool cases_keep_values) {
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

  void read_fallback(Index block) {
    result_.fallback =
        std::max(result_.fallback, facts_[block].returns ? Fallback::Reports : Fallback::Aborts);
    read_message(block, 4);
  }

  // The message may lie in a tail that several error paths share, behind more tests.
  void read_message(Index block, int depth) {
    if (depth == 0 || !facts_[block].error) return;
    result_.message = std::max(result_.message, facts_[block].message);
    if (graph_.edges(block).size() > 2) return;
    for (const Edge& edge : graph_.edges(block)) read_message(edge.to, depth - 1);
  }

  void read_cases() {
    std::map<Index, Lanes> entries;
    for (const Arm& arm : arms_) {
      const Lanes values = arm.lanes & reaching_[arm.from];
      if (values != 0) entries[arm.to] |= values;
    }
    std::vector<Lanes> cases;
    Lanes aborting = 0;
    for (const auto& [block, values] : entries) {
      const bool is_default = (values & kImpossibleLanes) != 0;
      if (facts_[block].error) {
        if (is_default) read_fallback(block);
        if (is_one_dtype(values)) result_.failing |= values;
        if (!is_default && !facts_[block].returns) aborting |= values;
      } else if (!is_default && !is_before_more_tests(block, values)) {
        result_.live |= values;
        if (std::find(cases.begin(), cases.end(), values) == cases.end()) cases.push_back(values);
      }
    }
    // With no messages the dropped cases share one abort, which a default that returns sets apart.
    if (result_.fallback == Fallback::Reports) result_.failing |= aborting;
    result_.failing &= ~result_.live;
    result_.case_count = static_cast<std::uint8_t>(std::min<std::size_t>(cases.size(), 255));
    read_stubs();
  }

  // As between a range check and the table: the values are yet to be told apart.
  bool is_before_more_tests(Index block, Lanes values) const {
    return !is_one_dtype(values) &&
           std::any_of(candidate_.tests.begin(), candidate_.tests.end(), [&](Index test) {
             return test == block ||
                    (reaching_[test] == values && graph_[test].rank > graph_[block].rank);
           });
  }

  void read_stubs() {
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

  void read_own_blocks() {
    for (const Index b : graph_.order()) {
      const Lanes values = b >= kEntryBlock && !facts_[b].error ? case_of(b) : 0;
      if (!is_one_dtype(values)) continue;
      result_.own |= values;
      if (facts_[b].checks_selection) result_.guarded |= values;
    }
  }

  const FunctionView& function_;
  const FlowGraph& graph_;
  std::span<const BlockFacts> facts_;
  Candidate candidate_;
  std::vector<Arm> arms_;
  std::vector<std::pair<Lanes, Lanes>> promotions_;
  std::vector<Lanes> reaching_;
  std::vector<std::uint8_t> is_test_;
  Switch result_;
};

// The instructions at a block's end that compute its test, and nothing else.
Index first_test_instruction(const FunctionView& function, Index block, Value unknown) {
  const Values& values = function.values;
  const bool has_table = function.seen.decisions[block].table_index != Value::None;
  Index first = function.graph[block].end - 1;
  for (; first > function.graph[block].first; --first) {
    const Value result = function.seen.results[first - 1];
    if (result == Value::None || function.body.instructions()[first - 1].flow != Flow::Next) break;
    const Value source = values.source(result);
    const bool of_table = values.is_constant(result)
                              ? values.constant_kind(result) != ConstantKind::Number
                              : values.entry_address(source) != Value::None;
    if (source != unknown && !(has_table && of_table)) break;
  }
  return first;
}

void add_switch(const FunctionView& function, std::span<const BlockFacts> facts,
                const SwitchFlow& flow, FunctionSwitches& found) {
  const auto number = static_cast<std::uint16_t>(found.switches.size());
  found.switches.push_back(flow.result());
  const Index first_case = flow.first_case_rank();
  for (const Index b : flow.candidate().tests) {
    if (facts[b].error) continue;
    BlockCases& block = found.blocks[b];
    block.dispatches = number;
    block.first_test = first_test_instruction(function, b, flow.candidate().unknown);
    if (function.graph[b].rank < first_case) found.switches.back().within = block.path;
  }

  std::map<std::pair<std::uint16_t, Lanes>, std::uint16_t> known;
  const auto extended = [&](std::uint16_t outer, Lanes values) {
    if (found.paths.size() >= kMostPaths) return outer;
    const auto [entry, fresh] =
        known.try_emplace({outer, values}, static_cast<std::uint16_t>(found.paths.size()));
    if (fresh) found.paths.push_back({values, outer, number});
    return entry->second;
  };
  for (const Index b : function.graph.order()) {
    const Lanes values = flow.case_of(b);
    if (values == 0) continue;
    BlockCases& block = found.blocks[b];
    block.path = extended(block.path, values);
    if (block.dispatches != number || is_one_dtype(values)) {
      block.test_path = extended(block.test_path, values);
    }
  }
}

// The call with its two arguments, the test of its result, and the branch.
void mark_selection_checks(const FunctionView& function, std::span<const BlockFacts> facts,
                           FunctionSwitches& found) {
  constexpr Index kArgumentInstructions = 3;
  constexpr Index kLongestResultTest = 5;
  for (const Index b : function.graph.order()) {
    const Block& block = function.graph[b];
    if (!facts[b].checks_selection || facts[b].error || found.blocks[b].dispatches != kNoSwitch)
      continue;
    Index call = block.end - 1;
    while (function.surroundings.behaviour_of(function.callees[call]) !=
           Behaviour::ChecksSelection) {
      --call;
    }
    if (block.end - call > kLongestResultTest) continue;
    found.blocks[b].dispatches = kSelectionCheck;
    Index& first = found.blocks[b].first_test = call;
    while (first > block.first && call - first < kArgumentInstructions &&
           function.seen.results[first - 1] != Value::None) {
      --first;
    }
  }
}

}  // namespace

void find_switches(const FunctionView& function, std::span<const BlockFacts> facts,
                   FunctionSwitches& found) {
  found.switches.clear();
  found.paths.assign(1, {});
  found.blocks.assign(function.graph.size(), {});
  if (function.body.lost_step || function.surroundings.rulebook.runtimes().empty()) return;

  std::vector<SwitchFlow> flows;
  std::vector<std::pair<Index, std::size_t>> outer_first;
  for (Candidate& candidate : find_candidates(function, facts)) {
    SwitchFlow flow(function, facts, std::move(candidate));
    if (!flow.run()) continue;
    outer_first.emplace_back(flow.first_case_rank(), flows.size());
    flows.push_back(std::move(flow));
  }
  std::sort(outer_first.begin(), outer_first.end());
  for (const auto& entry : outer_first) add_switch(function, facts, flows[entry.second], found);
  mark_selection_checks(function, facts, found);
}

}  // namespace sizediff

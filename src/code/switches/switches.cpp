#include "code/switches/switches.h"

#include <algorithm>
#include <map>

#include "code/switches/switch_flow.h"

namespace sizediff {
namespace {

// It keeps the numbers of paths and zones within 16 bits.
constexpr std::size_t kMostPaths = 4000;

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

// The message may lie in a tail that several cases share.
bool refuses_dtype(const FlowGraph& graph, std::span<const BlockFacts> facts, Index block) {
  constexpr int kLongestWay = 4;
  for (int i = 0; i < kLongestWay && facts[block].error; ++i) {
    if (facts[block].message >= Message::Error || graph.edges(block).size() != 1) break;
    block = graph.edges(block)[0].to;
  }
  return facts[block].error && facts[block].message == Message::UnselectedDtype;
}

// A check that was inlined, or has no name, shows as a branch in a case that is no test of a dtype
// and can refuse the case's.
void find_nameless_checks(const FunctionView& function, std::span<const BlockFacts> facts,
                          FunctionSwitches& found) {
  for (const Index b : function.graph.order()) {
    const BlockCases& block = found.blocks[b];
    const CasePath& path = found.paths[block.path];
    if (facts[b].error || block.dispatches != kNoSwitch || !is_one_dtype(path.values) ||
        function.seen.decisions[b].condition == Value::None) {
      continue;
    }
    for (const Edge& edge : function.graph.edges(b)) {
      if (refuses_dtype(function.graph, facts, edge.to))
        found.switches[path.in_switch].guarded |= path.values;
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
  if (!found.switches.empty()) find_nameless_checks(function, facts, found);
}

}  // namespace sizediff

#include "code/flow/error_paths.h"

#include <algorithm>
#include <optional>

#include "rules/runtime.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kHighestLogLevel = 7;

Message message_at(Address address, const Surroundings& surroundings) {
  // The telling words come early in a message, and __PRETTY_FUNCTION__ can take kilobytes.
  constexpr std::size_t kLongestMessage = 400;
  constexpr std::size_t kShortestMessage = 8;
  const Bytes bytes = surroundings.memory.bytes_from(address);
  const auto text = leading_string(bytes.first(std::min(bytes.size(), kLongestMessage)));
  if (!text || text->size() < kShortestMessage) return Message::None;
  return kind_of_message(*text, surroundings.rulebook.runtimes());
}

std::optional<std::uint64_t> first_argument_at(const FunctionView& function, Index instruction) {
  for (const SeenConstant& argument : function.seen.first_arguments) {
    if (argument.instruction == instruction) return argument.number;
  }
  return std::nullopt;
}

// Nothing where the level is not known there.
std::optional<bool> has_error_level(const FunctionView& function, Index instruction, Index log) {
  const std::optional<std::uint64_t> level = first_argument_at(function, instruction);
  if (!level || (*level & 0xff) > kHighestLogLevel) return std::nullopt;
  return static_cast<std::int64_t>(*level & 0xff) >= function.surroundings.error_level_of(log);
}

void read_log_call(const FunctionView& function, Index call, std::vector<BlockFacts>& blocks) {
  const Index log = function.callees[call];
  const Index block = function.graph.block_of(call);
  if (const auto is_error = has_error_level(function, call, log)) {
    blocks[block].error |= *is_error;
  } else if (is_clone(function.surroundings.layout.entities[log].name)) {
    // A compiler's clone of the log function can have the level built in.
    blocks[block].error = true;
  } else {
    for (const Index from : function.graph.predecessors(block)) {
      blocks[from].error |=
          function.graph.edges(from).size() == 1 &&
          has_error_level(function, function.graph[from].end - 1, log).value_or(false);
    }
  }
}

bool returns_without(const FlowGraph& graph, std::span<const Index> avoided) {
  std::vector<bool> seen(graph.size());
  for (const Index b : avoided) seen[b] = true;
  for (std::vector<Index> pending = {kEntryBlock}; !pending.empty();) {
    const Index b = pending.back();
    pending.pop_back();
    if (seen[b]) continue;
    seen[b] = true;
    for (const Edge& edge : graph.edges(b)) pending.push_back(edge.to);
  }
  return seen[kReturnSink];
}

// A kernel that prints on every path is tracing, not failing.
void read_prints(const FunctionView& function, std::span<const Index> printing,
                 std::vector<BlockFacts>& blocks) {
  if (printing.empty() || function.surroundings.names[function.entity].runtime == kNoIndex ||
      !returns_without(function.graph, printing)) {
    return;
  }
  for (const Index b : printing) blocks[b].error = true;
}

void read_calls(const FunctionView& function, std::vector<BlockFacts>& blocks) {
  std::vector<Index> printing;
  for (const Index i : function.body.branches) {
    const Instruction& instruction = function.body.instructions()[i];
    if (instruction.conditional) continue;
    BlockFacts& block = blocks[function.graph.block_of(i)];
    const Behaviour callee = function.surroundings.behaviour_of(function.callees[i]);
    block.error |= callee == Behaviour::ReportsError;
    if (callee == Behaviour::Logs) {
      if (function.surroundings.error_level_of(function.callees[i]) == kErrorInKernel) {
        printing.push_back(function.graph.block_of(i));
      } else {
        read_log_call(function, i, blocks);
      }
    }
    block.checks_selection |= callee == Behaviour::ChecksSelection;
    block.calls |= callee == Behaviour::Ordinary && instruction.is_call();
  }
  read_prints(function, printing, blocks);
}

bool is_filler(const FunctionView& function, Index b) {
  const Instruction* code = function.body.instructions().data();
  return !function.graph.is_reached(b) &&
         std::all_of(
             code + function.graph[b].first, code + function.graph[b].end,
             [](const Instruction& i) { return i.flow == Flow::Nop || i.flow == Flow::Trap; });
}

// Only a block that goes on to use a message counts: a compiler may load it ahead of a branch.
void read_messages(const FunctionView& function, MessageCache& messages,
                   std::vector<BlockFacts>& blocks) {
  if (function.surroundings.rulebook.runtimes().empty()) return;
  for (const SeenReference& reference : function.seen.references) {
    if (reference.access != Access::Pointer) continue;
    const Index b = function.graph.block_of(reference.instruction);
    const Message message = messages.at(reference.target);
    blocks[b].message = std::max(blocks[b].message, message);
    blocks[b].error |= message >= Message::Error && function.graph.edges(b).size() == 1 &&
                       (b != kEntryBlock || function.graph.size() == kEntryBlock + 1);
  }
}

// Any code stores small numbers, so the store counts only in code that may be a kernel's, on a
// branch that does nothing else.
void read_error_codes(const FunctionView& function, std::vector<BlockFacts>& blocks) {
  constexpr std::int64_t kLargestContext = 256;
  const Surroundings& surroundings = function.surroundings;
  const NameFacts& name = surroundings.names[function.entity];
  if (name.runtime == kNoIndex && !surroundings.layout.entities[function.entity].name.empty())
    return;
  const std::vector<SeenConstant>& stores = function.seen.stores;
  const auto block_of = [&](const SeenConstant& s) {
    return function.graph.block_of(s.instruction);
  };

  for (std::size_t i = 0; i < stores.size(); ++i) {
    const SeenConstant& store = stores[i];
    const Index b = block_of(store);
    if (store.on_stack || store.size != 4 || store.place.base == Value::None ||
        store.place.offset < 0 || store.place.offset > kLargestContext || b == kEntryBlock) {
      continue;
    }
    const auto is_sibling = [&](std::size_t k) {
      return k < stores.size() && block_of(stores[k]) == b && !stores[k].on_stack;
    };
    if (name.kernel.empty() && (blocks[b].calls || is_sibling(i - 1) || is_sibling(i + 1)))
      continue;
    for (const Runtime& runtime : surroundings.rulebook.runtimes()) {
      blocks[b].error |= std::count(runtime.error_codes.begin(), runtime.error_codes.end(),
                                    static_cast<std::int64_t>(store.number)) > 0;
    }
  }
}

// Sets `flag` on each block that `qualifies`, working back from those that have it.
template <typename Qualifies>
void grow_backwards(const FlowGraph& graph, std::vector<BlockFacts>& blocks, bool BlockFacts::*flag,
                    const Qualifies& qualifies) {
  thread_local std::vector<Index> pending;
  for (Index b = 0; b < graph.size(); ++b) {
    if (blocks[b].*flag) pending.push_back(b);
  }
  while (!pending.empty()) {
    const Index b = pending.back();
    pending.pop_back();
    for (const Index from : graph.predecessors(b)) {
      if (blocks[from].*flag || !qualifies(from)) continue;
      blocks[from].*flag = true;
      pending.push_back(from);
    }
  }
}

void grow_forwards(const FunctionView& function, std::vector<BlockFacts>& blocks) {
  const FlowGraph& graph = function.graph;
  thread_local std::vector<std::uint8_t> ordinary;
  thread_local std::vector<Index> pending;
  ordinary.assign(graph.size(), 0);
  const auto reach = [&](Index b) {
    if (blocks[b].error || ordinary[b] != 0) return;
    ordinary[b] = 1;
    pending.push_back(b);
  };
  for (reach(kEntryBlock); !pending.empty();) {
    const Index b = pending.back();
    pending.pop_back();
    for (const Edge& edge : graph.edges(b)) reach(edge.to);
  }

  // Only the exception tables lead to landing pads, and the last of those always fails.
  bool has_landing_pads = false;
  for (Index b = kEntryBlock; b < graph.size(); ++b) {
    has_landing_pads |= !graph.is_reached(b) && blocks[b].error && !blocks[b].filler;
  }
  // Where the end is not sure, what is not reached may just be the next function.
  has_landing_pads &= !graph.has_unresolved_jump() &&
                      !function.surroundings.layout.entities[function.entity].open_ended;
  for (Index b = kEntryBlock; b < graph.size(); ++b) {
    blocks[b].error |= graph.is_reached(b) ? ordinary[b] == 0 : has_landing_pads;
  }
}

// As a function does into which Clang has outlined the check's arguments and its call.
bool only_leads_to_check(const FunctionView& function) {
  constexpr Index kLongestRun = 6;
  const Body& body = function.body;
  return body.count <= kLongestRun && body.branches.size() == 1 &&
         function.surroundings.behaviour_of(function.callees[body.branches[0]]) ==
             Behaviour::ChecksSelection;
}

}  // namespace

Message MessageCache::at(Address address) {
  auto& [known, message] = recent_[address % recent_.size()];
  if (std::exchange(known, address) != address) message = message_at(address, surroundings_);
  return message;
}

void find_error_paths(const FunctionView& function, MessageCache& messages,
                      std::vector<BlockFacts>& blocks) {
  const FlowGraph& graph = function.graph;
  blocks.assign(graph.size(), {});
  for (Index b = kEntryBlock; b < graph.size(); ++b) blocks[b].filler = is_filler(function, b);
  read_calls(function, blocks);
  read_messages(function, messages, blocks);
  read_error_codes(function, blocks);

  blocks[kReturnSink].returns = blocks[kReportSink].returns = true;
  grow_backwards(graph, blocks, &BlockFacts::returns, [](Index) { return true; });
  blocks[kAbortSink].error = blocks[kReportSink].error = true;
  grow_backwards(graph, blocks, &BlockFacts::error, [&](Index b) {
    const std::span<const Edge> edges = graph.edges(b);
    return std::all_of(edges.begin(), edges.end(),
                       [&](const Edge& e) { return blocks[e.to].error; });
  });
  grow_forwards(function, blocks);
}

LogFunction find_nameless_log(const FunctionView& function, MessageCache& messages) {
  // Lower numbers are flags as often as levels.
  constexpr std::uint64_t kLeastLevel = 2;
  constexpr int kMostCalls = 8;
  const Body& body = function.body;
  const Surroundings& surroundings = function.surroundings;
  LogFunction found;
  int calls = 0;
  for (const SeenReference& reference : function.seen.references) {
    if (reference.access != Access::Pointer || messages.at(reference.target) < Message::Error)
      continue;
    if (++calls > kMostCalls) break;
    const auto call =
        std::upper_bound(body.branches.begin(), body.branches.end(), reference.instruction);
    const Index callee = call != body.branches.end() ? function.callees[*call] : kNoIndex;
    if (callee == kNoIndex || !surroundings.layout.entities[callee].name.empty() ||
        surroundings.behaviours[callee] != Behaviour::Ordinary) {
      continue;
    }
    const std::uint64_t argument = first_argument_at(function, *call).value_or(0);
    if (argument < kLeastLevel || argument > kHighestLogLevel) continue;
    const auto level = static_cast<std::int64_t>(argument);
    if (found.entity == kNoIndex || level < found.error_level) found = {callee, level};
  }
  return found;
}

Behaviour infer_behaviour(const FunctionView& function, std::span<const BlockFacts> blocks) {
  // Anything longer that always logs an error does other work too.
  constexpr Index kLongestReporter = 96;
  // `for (;;) {}`, perhaps with interrupts turned off or a breakpoint.
  constexpr Index kLongestHalt = 6;
  const BlockFacts& entry = blocks[kEntryBlock];
  if (function.body.lost_step) return Behaviour::Ordinary;
  if (only_leads_to_check(function)) return Behaviour::ChecksSelection;
  if (entry.returns) {
    return entry.error && function.body.count <= kLongestReporter ? Behaviour::ReportsError
                                                                  : Behaviour::Ordinary;
  }
  const bool calls = std::any_of(function.callees.begin(), function.callees.end(),
                                 [](Index callee) { return callee != kNoIndex; });
  const bool halts = function.body.count <= kLongestHalt && !calls;
  return entry.error || halts ? Behaviour::Aborts : Behaviour::Exits;
}

}  // namespace sizediff

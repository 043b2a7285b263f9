// The blocks of a function that only report a failure or abort. They grow from seeds: a call that
// aborts, a log call at error level, an error message, the store of an error code. To these come
// the blocks that can only reach them, and those that only they reach.
#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "code/flow/tracker.h"
#include "rules/messages.h"

namespace sizediff {

struct BlockFacts {
  // The most telling of the strings that it refers to.
  Message message = Message::None;
  bool error = false;
  // It can reach a return.
  bool returns = false;
  bool checks_selection = false;
  // Besides calls that log or fail.
  bool calls = false;
  // Unreached no-ops and traps between blocks.
  bool filler = false;
};

// One function, as far as it has been traced.
struct FunctionView {
  const Surroundings& surroundings;
  Index entity;
  const Body& body;
  // For each instruction that calls or jumps out, the entity that it reaches; else kNoIndex.
  std::span<const Index> callees;
  const FlowGraph& graph;
  const Observations& seen;
  const Values& values;
};

inline bool is_clone(std::string_view name) { return name.find('.') != std::string_view::npos; }

// What sort of message lies at an address. Thousands of checks share a few strings.
class MessageCache {
 public:
  explicit MessageCache(const Surroundings& surroundings) : surroundings_(surroundings) {}
  Message at(Address address);

 private:
  const Surroundings& surroundings_;
  std::array<std::pair<Address, Message>, 4093> recent_{};
};

void find_error_paths(const FunctionView& function, MessageCache& messages,
                      std::vector<BlockFacts>& blocks);

// A function without a name to which this one passes a level and one of the runtime's error
// messages.
LogFunction find_nameless_log(const FunctionView& function, MessageCache& messages);

// What the function's code shows of it, for one whose name says nothing.
Behaviour infer_behaviour(const FunctionView& function, std::span<const BlockFacts> blocks);

}  // namespace sizediff

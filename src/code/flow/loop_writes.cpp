#include "code/flow/loop_writes.h"

#include <utility>

namespace sizediff {

void LoopWrites::find(const Body& body, const FlowGraph& graph,
                      const CallingConvention& convention) {
  constexpr std::uint64_t kNotYet = 0;
  block_writes_.assign(graph.size(), kNotYet);
  const auto writes_of = [&](Index block) {
    std::uint64_t& writes = block_writes_[block];
    if (writes != kNotYet) return writes;
    writes = kFlagsMask;
    for (Index i = graph[block].first; i < graph[block].end; ++i) {
      const Instruction& instruction = body.instructions()[i];
      writes |= instruction.overwrites | (instruction.is_call() ? convention.caller_saved : 0);
      for (const Step& step : instruction.used_steps()) writes |= mask_of(step.to);
    }
    return writes &= ~mask_of(convention.stack_pointer);
  };

  writes_.assign(graph.size(), 0);
  loop_of_.assign(graph.size(), kNoIndex);
  // Loops are rarely nested a dozen deep; code that seems so just forgets everything.
  std::size_t budget = 16 * std::size_t{graph.size()};
  for (const Index head : graph.order()) {
    const auto enter = [&](Index block) {
      for (const Index from : graph.predecessors(block)) {
        if (!graph.is_reached(from) || !graph.leads_back(from, head)) continue;
        if (std::exchange(loop_of_[from], head) != head) pending_.push_back(from);
      }
    };
    for (enter(head); !pending_.empty();) {
      const Index block = pending_.back();
      pending_.pop_back();
      writes_[head] |= budget > 0 ? writes_of(block) : ~mask_of(convention.stack_pointer);
      if (block != head && budget > 0) {
        --budget;
        enter(block);
      }
    }
  }
}

}  // namespace sizediff

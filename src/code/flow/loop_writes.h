// The registers that each loop writes. One pass cannot wait for a loop's back edge, so a loop's
// head forgets them.
#pragma once

#include <cstdint>
#include <vector>

#include "code/flow/flow_graph.h"

namespace sizediff {

// Meant for one function after another, so that its storage is allocated once.
class LoopWrites {
 public:
  void find(const Body& body, const FlowGraph& graph, const CallingConvention& convention);

  // A mask of registers; 0 where no loop starts at the block.
  std::uint64_t at_head(Index block) const { return writes_[block]; }

 private:
  std::vector<std::uint64_t> writes_;
  std::vector<std::uint64_t> block_writes_;
  std::vector<Index> loop_of_;
  std::vector<Index> pending_;
};

}  // namespace sizediff

// A function's basic blocks and the edges between them.
#pragma once

#include <span>
#include <vector>

#include "code/flow/lanes.h"
#include "code/flow/surroundings.h"
#include "code/isa/body.h"

namespace sizediff {

struct JumpTable {
  struct Target {
    Index instruction = 0;
    // The values of the table's index that lead there.
    Lanes lanes = 0;
  };

  Index jump = 0;
  Address address = 0;
  std::uint64_t size = 0;
  std::vector<Target> targets;
  // An instruction shortly before the jump whose result depends on the index.
  Index index_at = kNoIndex;
};

struct Edge {
  Index to = 0;
  // Of a table's edge, as in JumpTable::Target.
  Lanes lanes = kAllLanes;
  // Taken where a conditional instruction's condition does not hold.
  bool otherwise = false;
};

// Blocks without instructions, for the ways out of a function.
inline constexpr Index kReturnSink = 0;  // a return, or a jump that we cannot follow
inline constexpr Index kAbortSink = 1;
inline constexpr Index kReportSink = 2;  // a tail call that reports an error
inline constexpr Index kEntryBlock = 3;

struct Block {
  Index first = 0;
  Index end = 0;
  Index first_edge = 0;
  Index first_predecessor = 0;
  // Its position in FlowGraph::order, or kNoIndex where the entry does not reach it.
  Index rank = kNoIndex;
};

class FlowGraph {
 public:
  // `callees` has, for each instruction that calls or jumps out, the entity that it reaches.
  void build(const Body& body, std::span<const Index> callees, std::span<const JumpTable> tables,
             const Surroundings& surroundings, Decoder& decoder);

  Index size() const { return static_cast<Index>(blocks_.size() - 1); }
  const Block& operator[](Index block) const { return blocks_[block]; }
  Index block_of(Index instruction) const { return block_of_[instruction]; }
  bool is_reached(Index block) const { return blocks_[block].rank != kNoIndex; }
  // Whether the edge closes a loop.
  bool leads_back(Index from, Index to) const { return blocks_[to].rank <= blocks_[from].rank; }

  std::span<const Edge> edges(Index block) const {
    return {edges_.data() + blocks_[block].first_edge,
            edges_.data() + blocks_[block + 1].first_edge};
  }
  std::span<const Index> predecessors(Index block) const {
    return {predecessors_.data() + blocks_[block].first_predecessor,
            predecessors_.data() + blocks_[block + 1].first_predecessor};
  }
  // The blocks that the entry reaches, in reverse postorder.
  std::span<const Index> order() const { return order_; }
  // Whether an indirect jump that has no table could stay within the function.
  bool has_unresolved_jump() const { return has_unresolved_jump_; }

 private:
  struct Builder;
  void link_predecessors();
  void sort_blocks();

  // The last is only there to end the lists of the one before.
  std::vector<Block> blocks_;
  std::vector<Edge> edges_;
  std::vector<Index> predecessors_;
  std::vector<Index> order_;
  std::vector<Index> block_of_;
  std::vector<Index> jump_targets_;
  std::vector<std::pair<Index, Index>> stack_;
  bool has_unresolved_jump_ = false;
};

}  // namespace sizediff

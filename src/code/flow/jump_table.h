// Reads the table behind an indirect jump.
#pragma once

#include "code/flow/tracker.h"

namespace sizediff {

// `target`, where the block jumps to, depends on an entry of a table. The result has no targets if
// the entries lead nowhere in the function.
JumpTable read_jump_table(const Memory& memory, const Body& body, const FlowGraph& graph,
                          const Observations& seen, const Values& values, Index block,
                          Value target);

// The same where `target` is computed from the index alone. The result has no bytes of its own.
JumpTable read_branch_row(const Body& body, const FlowGraph& graph, const Observations& seen,
                          const Values& values, Index block, Value target);

}  // namespace sizediff

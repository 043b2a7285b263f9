// The unknowns of a function that may be dtypes.
#pragma once

#include <span>
#include <vector>

#include "code/flow/error_paths.h"

namespace sizediff {

// The blocks that branch on one unknown, in reverse postorder.
struct Candidate {
  Value unknown = Value::None;
  unsigned width = 0;
  const DtypeEnum* dtypes = nullptr;
  std::vector<Index> tests;
};

std::vector<Candidate> find_candidates(const FunctionView& function,
                                       std::span<const BlockFacts> facts);

}  // namespace sizediff

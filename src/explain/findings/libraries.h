// Which objects one build links and the other does not.
#pragma once

#include <vector>

#include "explain/findings/side.h"
#include "explain/reference_graph.h"

namespace sizediff {

// A flag for each object. `matched` has one for each piece: whether the other build has it too.
std::vector<bool> library_objects(const Side& side, const ReferenceGraph& graph,
                                  const std::vector<bool>& matched);

}  // namespace sizediff

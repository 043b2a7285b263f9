// Registration as code does it: an operator's name and a function, stored side by side or passed to
// one call.
#pragma once

#include <vector>

#include "code/code_graph.h"

namespace sizediff {

// Whether it takes the addresses of an operator's name and of a function.
bool may_register_kernels(const Surroundings& surroundings, const FunctionTrace& trace);

// `seen` must hold the calls' arguments.
std::vector<NamedFunction> find_named_functions(const Surroundings& surroundings, Index entity,
                                                const Observations& seen);

}  // namespace sizediff

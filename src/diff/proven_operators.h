// A stripped build may hold an operator that nothing in it shows. That it lacks one is known only
// if it would show it: by an exported name, or among registrations that were found in it too.
#pragma once

#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

// By text of `build`: whether `other` would have an operator of this name among its labels if it
// held that operator.
std::vector<bool> operators_that_would_show(const Ledger& build, const Ledger& other);

}  // namespace sizediff

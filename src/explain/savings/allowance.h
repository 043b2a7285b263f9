// Bytes that a compiler gains or loses in a rebuild, and that lie in no piece of this build.
#pragma once

#include "explain/savings/prospect.h"

namespace sizediff {

// Charges them to a piece that no change takes out. Those below zero are a cost.
void add_allowance(const Prospect& prospect, const Share& bytes, Offer& offer);

}  // namespace sizediff

// A template that gains or loses a parameter renames every kernel that is made from it, which can
// be thousands.
#pragma once

#include "diff/matching.h"

namespace sizediff {

// Joins two kernels of one template if the arguments of one are among the other's, in order.
void join_reparameterised_kernels(Matching& matching);

}  // namespace sizediff

// Operators that no call can succeed in. A selection that drops all of a kernel's cases leaves no
// switch to read, only checks that lead to an abort.
#pragma once

#include "explain/selection/kernels.h"

namespace sizediff {

// False for a kernel that no table registers, as its entry is not known.
bool only_fails(const Kernels& kernels, const Kernel& kernel);

}  // namespace sizediff

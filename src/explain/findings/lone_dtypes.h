// Which dtype cases one build has and the other truly lacks.
#pragma once

#include <vector>

#include "explain/findings/side.h"

namespace sizediff {

// A flag for each of the side's labels.
std::vector<bool> lone_dtype_labels(const Side& side);

}  // namespace sizediff

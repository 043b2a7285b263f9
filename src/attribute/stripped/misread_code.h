// Without mapping symbols, all of a file for Thumb is read as Thumb, and so is any assembly in it
// that was written for Arm. What that seems to call is chance.
#pragma once

#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

// For each entity, whether it is such code.
std::vector<bool> find_misread_code(const Memory& memory, const Layout& layout);

}  // namespace sizediff

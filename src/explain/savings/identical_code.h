// Functions that a linker could fold.
#pragma once

#include <string>
#include <vector>

#include "explain/survey.h"

namespace sizediff {

// "Code is repeated: 3 functions are identical to others, such as f." There must be a copy.
std::string summary_of_copies(const Survey& build, const std::vector<Index>& copies);

}  // namespace sizediff

// Error paths across functions: what only error paths refer to is one too.
#pragma once

#include <vector>

#include "attribute/operator_seeds.h"

namespace sizediff {

// A flag for each part.
std::vector<bool> find_error_parts(const Program& program, std::span<const OperatorSeed> seeds);

}  // namespace sizediff

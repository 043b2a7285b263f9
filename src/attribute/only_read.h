// Tables that are writable, and that nothing writes.
#pragma once

#include <vector>

#include "attribute/program.h"

namespace sizediff {

// The larger variables with initial values whose address serves for loads alone: it is never
// stored, returned or written through, in any function that forms it or is passed it.
std::vector<Index> variables_only_read(const Program& program);

}  // namespace sizediff

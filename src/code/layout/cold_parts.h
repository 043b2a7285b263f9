// Compilers move a function's unlikely blocks to a symbol of their own, `f.cold`. They remain f's.
#pragma once

#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

// Removes the cold parts' entities, and gives their extents to their functions.
void join_cold_parts(Layout& layout, std::vector<Extent>& extents);

}  // namespace sizediff

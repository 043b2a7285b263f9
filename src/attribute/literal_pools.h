// References on Xtensa, whose functions keep their addresses and large numbers in pools apart from
// their code, and share them.
#pragma once

#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

bool has_literal_pools(const Image& image);

// Adds pointers from each function to its literals and its callees, and from the literals on.
void follow_literal_pools(const Memory& memory, const Layout& layout,
                          std::vector<Pointer>& pointers);

}  // namespace sizediff

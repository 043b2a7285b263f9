// Data that no symbol names: strings, jump tables and constants. References show where each starts.
#pragma once

#include <vector>

#include "code/code_graph.h"
#include "code/layout/layout.h"

namespace sizediff {

// The pointers in data, sorted by where they lie: those that relocations give and, in a file at
// fixed addresses, the words that point at the start of something.
std::vector<Pointer> find_data_pointers(const Memory& memory, const Layout& layout);

// Adds them to the layout. Bytes that are no string, and that nothing refers to, stay without
// owner.
void add_unnamed_data(const Memory& memory, const Placements& placements, const CodeGraph& code,
                      std::span<const Pointer> pointers, Layout& layout);

}  // namespace sizediff

// Mach-O and PE give their symbols no sizes.
#pragma once

#include <vector>

#include "read/image.h"

namespace sizediff {

// Lets each symbol from `first` on that has no size reach to the next symbol, to the next of
// `starts`, or to the end of its input section or section. In a linked file functions are left to
// their unwound ranges. With `is_sure` nothing nameless lies in between.
void close_symbol_sizes(Image& image, std::size_t first, std::vector<Address> starts, bool is_sure);

}  // namespace sizediff

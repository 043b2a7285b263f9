// The ranges that symbols own.
//
// Identical code folding and constructors leave several symbols on one address. Counting each would
// make the parts exceed the whole, so one owns the bytes and the others become its aliases. Where
// symbols overlap, the one that starts later takes the overlap. A symbol without a size reaches to
// the next claim. A `.cold` part belongs to its function.
#pragma once

#include "code/layout/layout.h"
#include "code/layout/unnamed_functions.h"

namespace sizediff {

void add_symbols(std::vector<Symbol> symbols, const Memory& memory, const Placements& placements,
                 const FunctionBounds& bounds, Layout& layout);

}  // namespace sizediff

// PLT stubs and GOT slots belong to what they lead to. A call to a stub, or a load from a slot, is
// then a reference to the import or the function itself.
#pragma once

#include "code/layout/layout.h"

namespace sizediff {

// Adds an entity for each import too.
void add_linkage(const Memory& memory, Layout& layout);

}  // namespace sizediff

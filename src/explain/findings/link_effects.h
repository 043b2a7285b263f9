// Bytes that come and go by how the linker stores things, while the program's own stay as they are.
#pragma once

#include "explain/findings/findings.h"

namespace sizediff {

// Gives the kind Layout to relocations that have changed their form, to a string that only one
// build stores as the tail of another, and to what only one of two linkers names or imports.
void count_link_effects_as_layout(Comparison& comparison);

}  // namespace sizediff

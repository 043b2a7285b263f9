// In an object the relocations say what code refers to, also where following its values does not
// show it: an immediate, or the low part of an address whose register has been lost sight of.
#pragma once

#include "code/flow/tracker.h"

namespace sizediff {

// Adds those that `seen` lacks.
void add_fixed_up_references(const Memory& memory, const Body& body, Observations& seen);

}  // namespace sizediff

// Whether a link removes unused sections, where its map has no list of what it discarded.
#pragma once

#include "explain/link/holds.h"

namespace sizediff {

// By the map's list; without one, by many functions that nothing refers to though each has a
// section of its own. A few may only have a reference that was missed.
bool is_seen_to_keep_unused(const Holds& holds);

}  // namespace sizediff

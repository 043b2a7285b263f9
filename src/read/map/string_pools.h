// Newer versions of GNU ld put all merged strings into the first input section that has any, and
// list the others only with the size that they had.
#pragma once

#include "read/map/parsed_map.h"

namespace sizediff {

// Gives each object the part of a pool that is certain to be its own, and the rest to none.
void split_pools(ParsedMap& map);

}  // namespace sizediff

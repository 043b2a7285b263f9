// Comparing a linked file with a map alone when the file has no map of its own, as happens when a
// link that fails overwrites the map of the last good build.
#pragma once

#include "read/read_build.h"

namespace sizediff {

// Gives `linked` the other build's map if that is its own. Otherwise it lends its regions, and is
// noted as the other_map. Does nothing for other kinds of build, or where `linked` has another map.
void prepare_against_map(BuildFiles& linked, const BuildFiles& other);

// Leaves `image` the symbols that a map like `of_map` would have shown of it, spelt as there, and
// counts its `ram` as that would.
void level_with_map(Image& image, const Image& of_map);

}  // namespace sizediff

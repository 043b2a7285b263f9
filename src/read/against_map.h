// Comparing a linked file with a map alone when the file has no map of its own, as happens when a
// link that fails overwrites the map of the last good build.
#pragma once

#include "read/read_build.h"

namespace sizediff {

// Tells the map `other` what `linked` knows of its sections. Gives `linked` that map if it is its
// own; where it has none, the map lends its regions, and is noted as the other_map. Does nothing
// for other kinds of build.
void prepare_against_map(BuildFiles& linked, BuildFiles& other);

// Leaves `image` the symbols that a map like `of_map` would have shown of it, spelt as there.
void level_with_map(Image& image, const Image& of_map);

}  // namespace sizediff

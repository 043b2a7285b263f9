// The first and the last step of every reader.
#pragma once

#include "read/read_build.h"

namespace sizediff {

// An image with the build's path, kind and file, and nothing read yet.
Image start_image(const BuildFiles& files, const Detail& detail);

// Sorts the pointers, the imports and the mode changes by address. Of mode changes at one address
// the last added stays.
void sort_by_address(Image& image);

}  // namespace sizediff

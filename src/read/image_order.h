#pragma once

#include "read/image.h"

namespace sizediff {

// Sorts the pointers, the imports and the mode changes by address. Of mode changes at one address
// the last added stays.
void sort_by_address(Image& image);

}  // namespace sizediff

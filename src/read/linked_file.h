// Programs and shared libraries: the ELF file, its map and its debug info as one image.
#pragma once

#include "read/read_build.h"

namespace sizediff {

// `detail` is how much to read, and no more than the files have.
Image read_linked_file(const BuildFiles& files, const Detail& detail);

}  // namespace sizediff

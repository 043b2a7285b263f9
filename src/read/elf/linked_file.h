// Programs and shared libraries.
#pragma once

#include "read/read_build.h"

namespace sizediff {

// `detail` is how much to read, and no more than the files have.
Image read_linked_file(const BuildFiles& files, const Detail& detail);

}  // namespace sizediff

// `ram` is what occupies RAM while the program runs, be it data, code or a reserved stack.
#pragma once

#include "read/image.h"

namespace sizediff {

// For a linked image whose regions are filled. Its sections come with `ram` set if they are
// writable or store nothing, which stands where the kind of their memory is not known.
void count_ram(Image& image);

}  // namespace sizediff

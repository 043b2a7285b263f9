// What linkers and assemblers fill the gaps between functions with.
#pragma once

#include "read/image.h"

namespace sizediff {

// How many bytes at the start of `code` are padding.
std::size_t leading_code_padding(Bytes code, Architecture architecture);

}  // namespace sizediff

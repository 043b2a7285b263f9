#pragma once

#include "code/isa/decoder.h"

namespace sizediff {

// x0 to x30 are registers 0 to 30, and sp is 31.
std::unique_ptr<Decoder> make_aarch64_decoder();

}  // namespace sizediff

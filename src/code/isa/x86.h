// The decoder for x86-64.
#pragma once

#include "code/isa/decoder.h"

namespace sizediff {

std::unique_ptr<Decoder> make_x86_decoder();

}  // namespace sizediff

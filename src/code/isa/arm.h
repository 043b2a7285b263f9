#pragma once

#include "code/isa/decoder.h"

namespace sizediff {

// Arm and Thumb code. rN is register N.
std::unique_ptr<Decoder> make_arm_decoder(const Target& target);

}  // namespace sizediff

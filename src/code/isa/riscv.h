#pragma once

#include "code/isa/decoder.h"

namespace sizediff {

// xN is register N. Null with Capstone 4, which lacks RISC-V.
std::unique_ptr<Decoder> make_riscv_decoder(const Target& target);

}  // namespace sizediff

#include "code/decoder.h"

#include "code/isa/aarch64.h"
#include "code/isa/arm.h"
#include "code/isa/riscv.h"
#include "code/isa/x86.h"

namespace sizediff {

std::unique_ptr<Decoder> make_decoder(const Target& target) {
  switch (target.architecture) {
    case Architecture::X86_64:
      return make_x86_decoder();
    case Architecture::AArch64:
      return make_aarch64_decoder();
    case Architecture::Arm:
      return make_arm_decoder(target);
    case Architecture::RiscV:
      return make_riscv_decoder(target);
    default:
      return nullptr;
  }
}

}  // namespace sizediff

#include "code/isa/decoder.h"

#include <fmt/format.h>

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

void limit_to_decoder(Image& image) {
  Provenance& build = image.provenance;
  if (!build.detail.code) return;
  if (!make_decoder(image.target)) {
    build.detail.code = false;
    build.warnings.push_back({fmt::format(
        "{} is for {}, which {}. Names and maps still give operators and dtypes, but cases inside "
        "functions, error paths and duplicated code are not found.",
        build.path, name_of(build.processor),
        image.target.architecture == Architecture::RiscV ? "needs a sizediff built with Capstone 5"
                                                         : "sizediff cannot disassemble")});
  } else if (image.target.armv8_1_m) {
    build.warnings.push_back(
        {fmt::format("{} is for Armv8.1-M, which Capstone misreads in part. sizediff reads its "
                     "loops, branches and selects itself, but only estimates what vector "
                     "instructions change, so a dtype case may be missed.",
                     build.path)});
  }
}

}  // namespace sizediff

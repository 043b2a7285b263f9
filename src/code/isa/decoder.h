// One instruction set, as the analysis sees it. Each has a file in isa/ and a line in decoder.cpp.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "code/isa/instruction.h"
#include "read/image.h"

namespace sizediff {

// Not safe to share between threads: a decoder remembers the instructions that it has seen, as most
// of a program repeats a few thousand of them and Capstone's detail is slow.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Decodes the instruction that starts `code`, which lies at `address`, and sets every member of
  // `out` that matters. Returns false if it cannot; `out.size` is then the instruction's size if
  // that is certain, else 0. Instructions are passed in order from a call of restart().
  virtual bool decode(Bytes code, Address address, CodeMode mode, Instruction& out) = 0;

  // Forgets state that passes from one instruction to the next, such as Thumb's IT block.
  virtual void restart() {}

  // Assembly text for the same, as in "mov eax, 1"; empty if unknown.
  virtual std::string text(Bytes code, Address address, CodeMode mode) = 0;
};

// They number registers as instructions do; AArch64's sp is 31. Capstone 4 gives null for RISC-V.
std::unique_ptr<Decoder> make_x86_decoder();
std::unique_ptr<Decoder> make_aarch64_decoder();
std::unique_ptr<Decoder> make_arm_decoder(const Target& target);
std::unique_ptr<Decoder> make_riscv_decoder(const Target& target);

// Null where the processor is unknown to us or to this Capstone.
std::unique_ptr<Decoder> make_decoder(const Target& target);

// Where there is no decoder for the image, leaves it as --quick would. Warns of that, or of a
// processor that is read only in part.
void limit_to_decoder(Image& image);

}  // namespace sizediff

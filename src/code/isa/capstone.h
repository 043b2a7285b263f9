// Capstone, one instruction at a time.
#pragma once

#include <capstone/capstone.h>

#include <string>

#include "base/vocabulary.h"

namespace sizediff {

class Disassembler {
 public:
  // `mode` is a sum of Capstone's CS_MODE_ flags.
  Disassembler(cs_arch architecture, unsigned mode);
  ~Disassembler();
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;

  // With its detail; valid until the next call. Null where Capstone does not know the instruction.
  const cs_insn* read(Bytes code, Address address = 0);

  // As in "mov eax, 1"; empty where Capstone does not know the instruction.
  std::string text(Bytes code, Address address);

  csh handle() const { return handle_; }

 private:
  csh handle_ = 0;
  cs_insn* instruction_ = nullptr;
};

}  // namespace sizediff

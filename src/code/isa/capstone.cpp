#include "code/isa/capstone.h"

#include <array>
#include <mutex>
#include <stdexcept>

namespace sizediff {

Disassembler::Disassembler(cs_arch architecture, unsigned mode) {
  // Capstone 4 fills global tables when it is first opened, and sorts more when it first decodes.
  static std::mutex opening;
  const std::scoped_lock lock(opening);
  const cs_err status = cs_open(architecture, static_cast<cs_mode>(mode), &handle_);
  if (status != CS_ERR_OK) throw std::runtime_error(cs_strerror(status));
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  instruction_ = cs_malloc(handle_);
  read(std::array<std::uint8_t, 4>{});
}

Disassembler::~Disassembler() {
  cs_free(instruction_, 1);
  cs_close(&handle_);
}

const cs_insn* Disassembler::read(Bytes code, Address address) {
  const std::uint8_t* bytes = code.data();
  std::size_t size = code.size();
  return cs_disasm_iter(handle_, &bytes, &size, &address, instruction_) ? instruction_ : nullptr;
}

std::string Disassembler::text(Bytes code, Address address) {
  const cs_insn* instruction = read(code, address);
  if (instruction == nullptr) return {};
  std::string line = instruction->mnemonic;
  if (instruction->op_str[0] != '\0') line.append(" ").append(instruction->op_str);
  return line;
}

}  // namespace sizediff

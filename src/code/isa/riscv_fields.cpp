#include "code/isa/riscv_fields.h"

#include <algorithm>

#if CS_API_MAJOR >= 5

namespace sizediff {
namespace {

RiscVFields wide_fields(unsigned id, std::uint32_t word) {
  const Register rd = riscv_register(word, 7);
  const Register rs1 = riscv_register(word, 15);
  const Register rs2 = riscv_register(word, 20);
  const std::int64_t sign = signed_bits(word, 31, 31);
  switch (bits(word, 6, 0)) {
    case 0x37:
    case kRiscVAuipc:
      return {id, rd, kNoRegister, kNoRegister, signed_bits(word, 31, 12) * 0x1000, 0xfffff000};
    case 0x6f:
      return {id,
              rd,
              kNoRegister,
              kNoRegister,
              sign * 0x100000 +
                  (bits(word, 19, 12) << 12 | bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1),
              0xfffff000};
    case 0x63:
      return {id,
              kNoRegister,
              rs1,
              rs2,
              sign * 0x1000 +
                  (bits(word, 7, 7) << 11 | bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1),
              0xfe000f80};
    case 0x23:
    case 0x27:
      return {id,        kNoRegister, rs1, rs2, signed_bits(word, 31, 25) * 32 + bits(word, 11, 7),
              0xfe000f80};
    case 0x33:
    case 0x3b:
      return {id, rd, rs1, rs2};
    default:
      return {id, rd, rs1, kNoRegister, signed_bits(word, 31, 20), 0xfff00000};
  }
}

// What a compressed instruction stands for, by the places of its registers.
enum class Form : std::uint8_t { Update, Set, Copy, Load, Store, Branch, Jump, Call };
struct Expansion {
  unsigned compressed;
  unsigned id;
  Form form;
};
constexpr auto kExpansions = std::to_array<Expansion>({
    {RISCV_INS_C_ADD, RISCV_INS_ADD, Form::Update},
    {RISCV_INS_C_ADDW, RISCV_INS_ADDW, Form::Update},
    {RISCV_INS_C_ADDI, RISCV_INS_ADDI, Form::Update},
    {RISCV_INS_C_ADDIW, RISCV_INS_ADDIW, Form::Update},
    {RISCV_INS_C_ADDI16SP, RISCV_INS_ADDI, Form::Update},
    {RISCV_INS_C_SUB, RISCV_INS_SUB, Form::Update},
    {RISCV_INS_C_SUBW, RISCV_INS_SUBW, Form::Update},
    {RISCV_INS_C_AND, RISCV_INS_AND, Form::Update},
    {RISCV_INS_C_ANDI, RISCV_INS_ANDI, Form::Update},
    {RISCV_INS_C_OR, RISCV_INS_OR, Form::Update},
    {RISCV_INS_C_XOR, RISCV_INS_XOR, Form::Update},
    {RISCV_INS_C_SLLI, RISCV_INS_SLLI, Form::Update},
    {RISCV_INS_C_SRLI, RISCV_INS_SRLI, Form::Update},
    {RISCV_INS_C_SRAI, RISCV_INS_SRAI, Form::Update},
    {RISCV_INS_C_LI, RISCV_INS_ADDI, Form::Set},
    {RISCV_INS_C_LUI, RISCV_INS_LUI, Form::Set},
    {RISCV_INS_C_NOP, RISCV_INS_ADDI, Form::Set},
    {RISCV_INS_C_EBREAK, RISCV_INS_EBREAK, Form::Set},
    {RISCV_INS_C_UNIMP, RISCV_INS_UNIMP, Form::Set},
    {RISCV_INS_C_MV, RISCV_INS_ADDI, Form::Copy},
    {RISCV_INS_C_ADDI4SPN, RISCV_INS_ADDI, Form::Copy},
    {RISCV_INS_C_LW, RISCV_INS_LW, Form::Load},
    {RISCV_INS_C_LWSP, RISCV_INS_LW, Form::Load},
    {RISCV_INS_C_LD, RISCV_INS_LD, Form::Load},
    {RISCV_INS_C_LDSP, RISCV_INS_LD, Form::Load},
    {RISCV_INS_C_FLW, RISCV_INS_FLW, Form::Load},
    {RISCV_INS_C_FLWSP, RISCV_INS_FLW, Form::Load},
    {RISCV_INS_C_FLD, RISCV_INS_FLD, Form::Load},
    {RISCV_INS_C_FLDSP, RISCV_INS_FLD, Form::Load},
    {RISCV_INS_C_SW, RISCV_INS_SW, Form::Store},
    {RISCV_INS_C_SWSP, RISCV_INS_SW, Form::Store},
    {RISCV_INS_C_SD, RISCV_INS_SD, Form::Store},
    {RISCV_INS_C_SDSP, RISCV_INS_SD, Form::Store},
    {RISCV_INS_C_FSW, RISCV_INS_FSW, Form::Store},
    {RISCV_INS_C_FSWSP, RISCV_INS_FSW, Form::Store},
    {RISCV_INS_C_FSD, RISCV_INS_FSD, Form::Store},
    {RISCV_INS_C_FSDSP, RISCV_INS_FSD, Form::Store},
    {RISCV_INS_C_BEQZ, RISCV_INS_BEQ, Form::Branch},
    {RISCV_INS_C_BNEZ, RISCV_INS_BNE, Form::Branch},
    {RISCV_INS_C_J, RISCV_INS_JAL, Form::Jump},
    {RISCV_INS_C_JR, RISCV_INS_JALR, Form::Jump},
    {RISCV_INS_C_JAL, RISCV_INS_JAL, Form::Call},
    {RISCV_INS_C_JALR, RISCV_INS_JALR, Form::Call},
});

// Compressed instructions have no aliases, so here Capstone's operands serve.
RiscVFields compressed_fields(const cs_insn& instruction) {
  const auto* expansion =
      std::find_if(kExpansions.begin(), kExpansions.end(),
                   [&](const Expansion& e) { return e.compressed == instruction.id; });
  if (expansion == kExpansions.end()) return {};
  const auto register_of = [](unsigned reg) {
    return reg > RISCV_REG_X0 && reg <= RISCV_REG_X31 ? static_cast<Register>(reg - RISCV_REG_X0)
                                                      : kNoRegister;
  };
  std::array<Register, 2> registers = {kNoRegister, kNoRegister};
  std::size_t count = 0;
  std::int64_t value = 0;
  const cs_riscv& detail = instruction.detail->riscv;
  for (const cs_riscv_op& operand : std::span(detail.operands, detail.op_count)) {
    if (operand.type == RISCV_OP_IMM) {
      value = operand.imm;
    } else if (count < registers.size()) {
      const bool memory = operand.type == RISCV_OP_MEM;
      registers[count++] = register_of(memory ? operand.mem.base : operand.reg);
      if (memory) value = operand.mem.disp;
    }
  }
  const auto [first, second] = registers;
  const unsigned id = expansion->id;
  if (id == RISCV_INS_LUI) value = static_cast<std::int32_t>(value << 12);
  switch (expansion->form) {
    case Form::Update:
      return {id, first, first, second, value, id == RISCV_INS_ADDI ? 0x107cU : 0U};
    case Form::Set:
      return {id, first, kNoRegister, kNoRegister, value, 0x107c};
    case Form::Copy:
    case Form::Load:
      return {id, first, second, kNoRegister, value};
    case Form::Store:
      return {id, kNoRegister, second, first, value};
    case Form::Branch:
      return {id, kNoRegister, first, kNoRegister, value, 0x1c7c};
    default:
      return {id,    expansion->form == Form::Call ? kRiscVLink : kNoRegister,
              first, kNoRegister,
              value, id == RISCV_INS_JAL ? 0x1ffcU : 0U};
  }
}

}  // namespace

RiscVFields riscv_fields(const cs_insn& instruction, std::uint32_t word) {
  return instruction.size == 2 ? compressed_fields(instruction) : wide_fields(instruction.id, word);
}

}  // namespace sizediff

#endif

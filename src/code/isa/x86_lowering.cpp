#include "code/isa/x86_lowering.h"

#include <algorithm>
#include <array>
#include <optional>

namespace sizediff {
namespace {

Register number_of(unsigned name) {
  static constexpr std::array<std::array<x86_reg, 5>, 8> kLow = {{
      {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
      {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
      {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
      {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
      {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL, X86_REG_SPL},
      {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL, X86_REG_BPL},
      {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL, X86_REG_SIL},
      {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL, X86_REG_DIL},
  }};
  for (std::size_t i = 0; i < kLow.size(); ++i) {
    if (std::find(kLow[i].begin(), kLow[i].end(), name) != kLow[i].end()) {
      return static_cast<Register>(i);
    }
  }
  for (const unsigned r8 : {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B}) {
    if (name >= r8 && name < r8 + 8) return static_cast<Register>(8 + name - r8);
  }
  return kNoRegister;
}

// jcc, setcc and cmovcc all hold their condition in the low four bits of the opcode.
Condition condition_of(unsigned opcode) {
  using enum Condition;
  constexpr std::array kConditions = {
      Unknown,  Unknown,     Below,   AboveOrEqual, Equal, NotEqual,       BelowOrEqual, Above,
      Negative, NotNegative, Unknown, Unknown,      Less,  GreaterOrEqual, LessOrEqual,  Greater};
  return kConditions[opcode & 15];
}

std::optional<Operation> arithmetic_of(unsigned id) {
  switch (id) {
    case X86_INS_ADD:
    case X86_INS_INC:
      return Operation::Add;
    case X86_INS_SUB:
    case X86_INS_DEC:
      return Operation::Subtract;
    case X86_INS_AND:
      return Operation::And;
    case X86_INS_OR:
      return Operation::Or;
    case X86_INS_XOR:
      return Operation::Xor;
    case X86_INS_SHL:
    case X86_INS_SAL:
      return Operation::ShiftLeft;
    case X86_INS_SHR:
      return Operation::ShiftRight;
    case X86_INS_SAR:
      return Operation::ShiftRightSigned;
    default:
      return std::nullopt;
  }
}

class Lowering {
 public:
  Lowering(csh capstone, const cs_insn& decoded)
      : capstone_(capstone), decoded_(decoded), x86_(decoded.detail->x86), op_(x86_.operands) {}

  X86Pattern run() {
    if (lower_flow()) return pattern_;
    if (!has_plain_operands() || !lower_integer()) lower_opaque();
    return pattern_;
  }

 private:
  static Register reg(const cs_x86_op& operand) { return number_of(operand.reg); }
  Instruction& out() { return pattern_.instruction; }
  bool is_two_byte(unsigned row) const {
    return x86_.opcode[0] == 0x0f && (x86_.opcode[1] & 0xf0) == row;
  }

  // Thread-local and vector addresses lead nowhere that we can follow.
  static bool is_plain_memory(const cs_x86_op& operand) {
    const x86_op_mem& memory = operand.mem;
    return operand.type == X86_OP_MEM && memory.segment != X86_REG_FS &&
           memory.segment != X86_REG_GS &&
           (memory.index == X86_REG_INVALID || number_of(memory.index) != kNoRegister);
  }

  bool has_plain_operands() const {
    return std::all_of(op_, op_ + x86_.op_count, [](const cs_x86_op& operand) {
      if (operand.type != X86_OP_REG) return operand.type == X86_OP_IMM || is_plain_memory(operand);
      return reg(operand) != kNoRegister && operand.reg != X86_REG_AH &&
             operand.reg != X86_REG_BH && operand.reg != X86_REG_CH && operand.reg != X86_REG_DH;
    });
  }

  // Adds a step whose `b` is the operand itself: for memory, its address.
  void add(Step step, const cs_x86_op& operand) {
    const auto bit = static_cast<std::uint8_t>(1U << out().step_count);
    if (operand.type == X86_OP_REG) {
      step.b = register_operand(reg(operand));
    } else if (operand.type == X86_OP_IMM) {
      step.b = constant_operand(operand.imm);
      pattern_.immediate_steps |= bit;
    } else {
      step.b = {
          0, number_of(operand.mem.base), number_of(operand.mem.index),
          static_cast<std::uint8_t>(__builtin_ctz(static_cast<unsigned>(operand.mem.scale) | 8))};
      pattern_.displaced_steps |= bit;
    }
    out().add(step);
  }

  void fetch(Register to, const cs_x86_op& operand, std::uint8_t size, bool is_signed = false) {
    const Operation operation = operand.type == X86_OP_MEM ? Operation::Load : Operation::Move;
    add({.operation = operation, .to = to, .size = size, .is_signed = is_signed}, operand);
  }

  Register in_register(const cs_x86_op& operand) {
    if (operand.type == X86_OP_REG) return reg(operand);
    fetch(kScratch, operand, operand.type == X86_OP_MEM ? operand.size : 8);
    return kScratch;
  }

  // Adds a step whose `b` is the operand's value.
  void add_with_value(Step step, const cs_x86_op& operand) {
    if (operand.type != X86_OP_MEM) return add(step, operand);
    step.b = register_operand(in_register(operand));
    out().add(step);
  }

  bool lower_flow() {
    const unsigned id = decoded_.id;
    const unsigned opcode = x86_.opcode[0];
    if (id == X86_INS_CALL || id == X86_INS_JMP) {
      const bool call = id == X86_INS_CALL;
      if (op_[0].type == X86_OP_IMM) {
        out().flow = call ? Flow::Call : Flow::Jump;
      } else {
        out().flow = call ? Flow::CallIndirect : Flow::JumpIndirect;
        if (has_plain_operands()) out().through = in_register(op_[0]);
      }
    } else if (cs_insn_group(capstone_, &decoded_, X86_GRP_JUMP) && op_[0].type == X86_OP_IMM) {
      out().flow = Flow::Jump;
      out().conditional = true;
      if ((opcode & 0xf0) == 0x70) out().condition = condition_of(opcode);
      if (is_two_byte(0x80)) out().condition = condition_of(x86_.opcode[1]);
    } else if (id == X86_INS_RET || id == X86_INS_RETF || id == X86_INS_IRETQ) {
      out().flow = Flow::Return;
    } else if (id == X86_INS_UD2 || id == X86_INS_HLT || id == X86_INS_INT3) {
      out().flow = Flow::Trap;
    } else if (id == X86_INS_NOP) {
      out().flow = Flow::Nop;
    }
    return out().flow != Flow::Next;
  }

  bool lower_integer() {
    if (const auto operation = arithmetic_of(decoded_.id)) return lower_arithmetic(*operation);
    const std::uint8_t size = op_[0].size;
    switch (decoded_.id) {
      case X86_INS_MOV:
      case X86_INS_MOVABS:
        if (op_[0].type == X86_OP_REG) {
          fetch(reg(op_[0]), op_[1], size);
        } else {
          add({.operation = Operation::Store, .a = in_register(op_[1]), .size = size}, op_[0]);
        }
        return true;
      case X86_INS_MOVZX:
      case X86_INS_MOVSX:
      case X86_INS_MOVSXD:
        fetch(reg(op_[0]), op_[1], op_[1].size, decoded_.id != X86_INS_MOVZX);
        if (decoded_.id != X86_INS_MOVZX && size < 8) fetch(reg(op_[0]), op_[0], size);
        return true;
      case X86_INS_CDQE:
        out().add({register_operand(kRax), Operation::Move, kRax, kNoRegister, 4, true});
        return true;
      case X86_INS_LEA:
        add({.operation = op_[1].mem.base == X86_REG_RIP ? Operation::MoveAddress : Operation::Move,
             .to = reg(op_[0]),
             .size = size},
            op_[1]);
        return true;
      case X86_INS_CMP:
      case X86_INS_TEST:
        add_with_value(
            {.operation = decoded_.id == X86_INS_CMP ? Operation::Compare : Operation::Test,
             .a = in_register(op_[0]),
             .size = size},
            op_[1]);
        return true;
      case X86_INS_BT:
        return lower_bit_test();
      case X86_INS_ROL:
      case X86_INS_ROR:
      case X86_INS_RORX:
        return lower_rotation();
      case X86_INS_PUSH:
        out().add({register_operand(kRsp, -8), Operation::Store, kNoRegister, in_register(op_[0])});
        out().add({register_operand(kRsp, -8), Operation::Move, kRsp});
        return true;
      case X86_INS_POP:
        if (op_[0].type != X86_OP_REG) return false;
        out().add({register_operand(kRsp), Operation::Load, reg(op_[0])});
        out().add({register_operand(kRsp, 8), Operation::Move, kRsp});
        return true;
      default:
        return lower_conditional();
    }
  }

  bool lower_arithmetic(Operation operation) {
    if (op_[0].type != X86_OP_REG) return false;
    const Register to = reg(op_[0]);
    const std::uint8_t size = op_[0].size;
    const Step step = {constant_operand(1), operation, to, to, size};
    if (x86_.op_count == 1) {
      out().add(step);
    } else if (operation == Operation::Xor && op_[1].type == X86_OP_REG && reg(op_[1]) == to) {
      out().add({constant_operand(0), Operation::Move, to});
    } else if (operation == Operation::Subtract && op_[1].type != X86_OP_MEM) {
      add({.operation = Operation::Compare, .a = to, .size = size}, op_[1]);
      add(step, op_[1]);
      return true;
    } else {
      add_with_value(step, op_[1]);
    }
    out().add({register_operand(to), Operation::Test, kNoRegister, to, size});
    return true;
  }

  // Clang rotates the index of a switch whose values are evenly spaced. The value is shifted within
  // a word of twice its size, whose halves are then joined.
  bool lower_rotation() {
    const std::uint8_t size = op_[0].size;
    const bool has_source = decoded_.id == X86_INS_RORX;
    const bool by_one = !has_source && (x86_.opcode[0] & 0xfe) == 0xd0;
    const cs_x86_op& source = op_[has_source ? 1 : 0];
    const cs_x86_op& amount = op_[has_source ? 2 : 1];
    if (size > 4 || source.type != X86_OP_REG || !(by_one || amount.type == X86_OP_IMM))
      return false;
    const bool left = decoded_.id == X86_INS_ROL;
    const auto width = static_cast<std::uint8_t>(size * 8);
    const Register to = reg(op_[0]);
    out().add({{0, kNoRegister, reg(source), left ? std::uint8_t{0} : width, size},
               Operation::Move,
               kScratch});
    const Step shift = {constant_operand(1), left ? Operation::ShiftLeft : Operation::ShiftRight,
                        kScratch, kScratch};
    by_one ? out().add(shift) : add(shift, amount);
    out().add({constant_operand(width), Operation::ShiftRight, to, kScratch});
    out().add({register_operand(kScratch), Operation::Or, to, to, size});
    if (!has_source) out().overwrites |= kFlagsMask;
    return true;
  }

  // The carry flag takes the bit, which is "below" for the inverted bit compared with 1.
  bool lower_bit_test() {
    if (op_[0].type != X86_OP_REG) return false;
    add({.operation = Operation::ShiftRight, .to = kScratch, .a = reg(op_[0]), .size = op_[0].size},
        op_[1]);
    out().add({constant_operand(1), Operation::And, kScratch, kScratch});
    out().add({constant_operand(1), Operation::Xor, kScratch, kScratch});
    out().add({constant_operand(1), Operation::Compare, kNoRegister, kScratch});
    return true;
  }

  bool lower_conditional() {
    if (x86_.op_count == 0 || op_[0].type != X86_OP_REG) return false;
    const Register to = reg(op_[0]);
    const Condition condition = condition_of(x86_.opcode[1]);
    if (is_two_byte(0x90)) {
      out().add({.operation = Operation::SetIf, .to = to, .condition = condition});
    } else if (is_two_byte(0x40)) {
      out().add({register_operand(to), Operation::Select, to, in_register(op_[1]), op_[0].size,
                 false, condition});
    }
    return out().step_count > 0;
  }

  void lower_opaque() {
    for (int i = 0; i < x86_.op_count; ++i) {
      if (!is_plain_memory(op_[i]) || out().step_count > 0) continue;
      const Operation operation = i == 0 ? Operation::Store : Operation::Load;
      add({.operation = operation, .size = std::max<std::uint8_t>(op_[i].size, 1)}, op_[i]);
    }
    cs_regs read{};
    cs_regs written{};
    std::uint8_t read_count = 0;
    std::uint8_t written_count = 0;
    cs_regs_access(capstone_, &decoded_, read, &read_count, written, &written_count);
    for (int i = 0; i < written_count; ++i) {
      if (written[i] == X86_REG_EFLAGS) out().overwrites |= kFlagsMask;
      overwrite(number_of(written[i]));
    }
    // Capstone's tables of access have gaps, and they differ between its versions.
    if (x86_.op_count > 1 && op_[0].type == X86_OP_REG) overwrite(reg(op_[0]));
    const std::string_view mnemonic = decoded_.mnemonic;
    for (const std::string_view word : {"comis", "test", "cmpxchg", "xadd"}) {
      if (mnemonic.find(word) != std::string_view::npos) out().overwrites |= kFlagsMask;
    }
  }

  void overwrite(Register number) { out().overwrites |= mask_of(number); }

  csh capstone_;
  const cs_insn& decoded_;
  const cs_x86& x86_;
  const cs_x86_op* op_;
  X86Pattern pattern_;
};

}  // namespace

X86Pattern lower_x86(csh capstone, const cs_insn& decoded) {
  return Lowering(capstone, decoded).run();
}

}  // namespace sizediff

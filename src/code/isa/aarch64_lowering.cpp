#include "code/isa/aarch64_lowering.h"

namespace sizediff {
namespace {

bool is_narrow(unsigned reg) {
  return (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30) || reg == ARM64_REG_WZR ||
         reg == ARM64_REG_WSP;
}

Register register_of(unsigned reg) {
  if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28) return static_cast<Register>(reg - ARM64_REG_X0);
  if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30) return static_cast<Register>(reg - ARM64_REG_W0);
  if (reg == ARM64_REG_X29) return 29;
  if (reg == ARM64_REG_X30) return kAArch64Link;
  return reg == ARM64_REG_SP || reg == ARM64_REG_WSP ? kAArch64Stack : kNoRegister;
}

class Lowering {
 public:
  Lowering(const cs_insn& instruction, std::uint32_t word, Instruction& out)
      : id_(instruction.id),
        operands_(instruction.detail->arm64.operands, instruction.detail->arm64.op_count),
        word_(word),
        out_(out),
        size_(!operands_.empty() && operands_[0].type == ARM64_OP_REG && is_narrow(operands_[0].reg)
                  ? 4
                  : 8),
        write_(out, size_) {}

  void run() {
    if ((word_ & 0x3fe00800) == 0x1a800000) {
      const auto otherwise = static_cast<Otherwise>(bits(word_, 30, 30) * 2 + bits(word_, 10, 10));
      return lower_select(write_, aarch64_register(word_, 0), bits(word_, 15, 12),
                          aarch64_register(word_, 5), aarch64_register(word_, 16), otherwise, out_);
    }
    if ((word_ & 0x7fe00c10) == 0x7a400800) {  // ccmp with an immediate
      return lower_conditional_compare(write_, arm_condition(bits(word_, 15, 12)), reg(0),
                                       bits(word_, 20, 16), bit(word_, 2));
    }

    if ((word_ & 0x7f800000) == 0x33000000) return insert_bits();
    if ((word_ & 0x7fa00000) == 0x13800000 && bits(word_, 15, 10) != 0) return extract_from_pair();
    if (!arithmetic()) overwrite();
  }

 private:
  Register reg(std::size_t i) const {
    return operands_[i].type == ARM64_OP_REG ? register_of(operands_[i].reg) : kNoRegister;
  }

  // An immediate, or a register that may be extended and shifted.
  Operand value(std::size_t i) const {
    const cs_arm64_op& operand = operands_[i];
    const auto amount = static_cast<std::uint8_t>(operand.shift.value);
    if (operand.type == ARM64_OP_IMM) return constant_operand(operand.imm << amount);
    if (operand.ext != ARM64_EXT_INVALID) {
      const unsigned kind = operand.ext - ARM64_EXT_UXTB;
      return {0, kNoRegister, reg(i), amount, static_cast<std::uint8_t>(1 << kind % 4), kind >= 4};
    }
    if (amount == 0 || reg(i) == kNoRegister) return register_operand(reg(i));
    if (operand.shift.type == ARM64_SFT_LSL) return {0, kNoRegister, reg(i), amount};
    const bool logical = operand.shift.type == ARM64_SFT_LSR;
    write_.compute(logical ? Operation::ShiftRight : Operation::ShiftRightSigned, kScratch, reg(i),
                   constant_operand(amount));
    return register_operand(kScratch);
  }

  bool binary(Operation operation) const {
    write_.compute(operation, reg(0), reg(1), value(2));
    return true;
  }

  bool extend(unsigned size, bool is_signed) const {
    write_.move(reg(0), {0, kNoRegister, reg(1), 0, static_cast<std::uint8_t>(size), is_signed});
    return true;
  }

  // cmn and adds with a constant compare with its negative.
  void compare_negated(Register a, std::size_t i) const {
    if (operands_[i].type == ARM64_OP_IMM && operands_[i].imm != 0) {
      write_.compare(a, constant_operand(-value(i).constant));
    } else {
      out_.overwrites |= kFlagsMask;
    }
  }

  bool arithmetic() const {
    if (operands_.size() < 2 || operands_[0].type != ARM64_OP_REG) return false;
    // A shift to the right needs the scratch register, and so does the zero register as a source.
    const arm64_shifter shift = operands_.back().shift.type;
    const bool shifts_right = shift == ARM64_SFT_LSR || shift == ARM64_SFT_ASR;
    if (shift == ARM64_SFT_ROR || (shifts_right && bits(word_, 9, 5) == 31)) return false;
    return operands_.size() == 2   ? with_two_operands()
           : operands_.size() == 3 ? with_three_operands()
                                   : bit_field();
  }

  bool with_two_operands() const {
    switch (id_) {
      case ARM64_INS_MOV:
      case ARM64_INS_ORR:
      case ARM64_INS_ADD:
        write_.move(reg(0), value(1));
        return true;
      case ARM64_INS_CMP:
        write_.compare(reg(0), value(1));
        return true;
      case ARM64_INS_CMN:
        compare_negated(reg(0), 1);
        return true;
      case ARM64_INS_TST:
        write_.compare(reg(0), value(1), Operation::Test);
        return true;
      case ARM64_INS_UXTB:
      case ARM64_INS_SXTB:
        return extend(1, id_ == ARM64_INS_SXTB);
      case ARM64_INS_UXTH:
      case ARM64_INS_SXTH:
        return extend(2, id_ == ARM64_INS_SXTH);
      case ARM64_INS_SXTW:
        return extend(4, true);
      default:
        return false;
    }
  }

  bool with_three_operands() const {
    // Capstone's names for the forms that set flags differ between versions.
    if ((word_ & 0x1f000000) == 0x11000000 || (word_ & 0x1f000000) == 0x0b000000) {
      const bool subtracts = bit(word_, 30);
      if (bit(word_, 29) && subtracts) write_.compare(reg(1), value(2));
      if (bit(word_, 29) && !subtracts) compare_negated(reg(1), 2);
      return binary(subtracts ? Operation::Subtract : Operation::Add);
    }
    if ((word_ & 0x7f800000) == 0x72000000 || (word_ & 0x7f200000) == 0x6a000000) {
      write_.compare(reg(1), value(2), Operation::Test);
      return binary(Operation::And);
    }
    switch (id_) {
      case ARM64_INS_AND:
        return binary(Operation::And);
      case ARM64_INS_ORR:
        if (reg(1) != kNoRegister) return binary(Operation::Or);
        write_.move(reg(0), value(2));
        return true;
      case ARM64_INS_EOR:
        return binary(Operation::Xor);
      case ARM64_INS_MUL:
        return binary(Operation::Multiply);
      case ARM64_INS_LSL:
        return binary(Operation::ShiftLeft);
      case ARM64_INS_LSR:
        return binary(Operation::ShiftRight);
      case ARM64_INS_ASR:
        return binary(Operation::ShiftRightSigned);
      default:
        return false;
    }
  }

  // Shifts the field to the top, and from there to its place.
  bool bit_field() const {
    const bool extracts = id_ == ARM64_INS_UBFX || id_ == ARM64_INS_SBFX;
    if (!extracts && id_ != ARM64_INS_UBFIZ && id_ != ARM64_INS_SBFIZ) return false;
    const std::int64_t low = operands_[2].imm;
    const std::int64_t spare = std::int64_t{size_} * 8 - operands_[3].imm;
    const bool is_signed = id_ == ARM64_INS_SBFX || id_ == ARM64_INS_SBFIZ;
    write_.compute(Operation::ShiftLeft, kScratch, reg(1),
                   constant_operand(extracts ? spare - low : spare));
    write_.compute(is_signed ? Operation::ShiftRightSigned : Operation::ShiftRight, reg(0),
                   kScratch, constant_operand(extracts ? spare : spare - low));
    return true;
  }

  // bfi and bfxil, with which Clang rotates a byte: the index of a switch on evenly spaced values.
  void insert_bits() const {
    const Register to = aarch64_register(word_, 0);
    const unsigned rotation = bits(word_, 21, 16);
    const unsigned top = bits(word_, 15, 10);
    const bool goes_down = top >= rotation;
    const unsigned distance = goes_down ? rotation : (size_ * 8U - rotation) % 64;
    const std::uint64_t field = (std::uint64_t{2} << top) - 1;
    const auto hole = static_cast<std::int64_t>(goes_down ? field >> distance : field << distance);
    write_.compute(goes_down ? Operation::ShiftRight : Operation::ShiftLeft, kScratch,
                   aarch64_register(word_, 5), constant_operand(distance));
    write_.compute(Operation::And, kScratch, kScratch, constant_operand(hole));
    write_.compute(Operation::And, to, to, constant_operand(~hole));
    write_.compute(Operation::Or, to, to, register_operand(kScratch));
  }

  // extr, which is ror where its two registers are one.
  void extract_from_pair() const {
    const unsigned amount = bits(word_, 15, 10);
    const Operand high = {0, kNoRegister, aarch64_register(word_, 5),
                          static_cast<std::uint8_t>((size_ * 8U - amount) % 64)};
    write_.compute(Operation::ShiftRight, kScratch, aarch64_register(word_, 16),
                   constant_operand(amount));
    write_.compute(Operation::Or, aarch64_register(word_, 0), kScratch, high);
  }

  Register base() const { return static_cast<Register>(bits(word_, 9, 5)); }

  void overwrite() const {
    const bool compares = id_ == ARM64_INS_CCMP || id_ == ARM64_INS_CCMN || id_ == ARM64_INS_TST;
    // Of data processing, the forms that set flags: adcs, sbcs, bics, negs and the like.
    if (compares || (bits(word_, 27, 25) == 5 && bit(word_, 29) && id_ != ARM64_INS_ORN &&
                     id_ != ARM64_INS_MVN && id_ != ARM64_INS_ORR)) {
      out_.overwrites |= kFlagsMask;
    }
    if (operands_.empty() || compares) return;
    out_.overwrites |= mask_of(reg(0));
    // Loads and stores of vector structures may move their base.
    if ((word_ & 0xbe800000) == 0x0c800000) out_.overwrites = mask_of(base());
  }

  unsigned id_;
  std::span<const cs_arm64_op> operands_;
  std::uint32_t word_;
  Instruction& out_;
  std::uint8_t size_;
  StepWriter write_;
};

}  // namespace

void lower_aarch64(const cs_insn& instruction, std::uint32_t word, Instruction& out) {
  Lowering(instruction, word, out).run();
}

}  // namespace sizediff

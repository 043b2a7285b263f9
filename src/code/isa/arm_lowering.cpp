#include "code/isa/arm_lowering.h"

#include <cstdlib>
#include <string_view>

#include "code/isa/lowering.h"

namespace sizediff {
namespace {

Register register_of(int reg) {
  if (reg >= ARM_REG_R0 && reg <= ARM_REG_R12) return static_cast<Register>(reg - ARM_REG_R0);
  if (reg == ARM_REG_SP) return kArmStack;
  if (reg == ARM_REG_LR) return kArmLink;
  return reg == ARM_REG_PC ? kArmCounter : kNoRegister;
}

unsigned float_register_size(int reg) { return reg >= ARM_REG_D0 && reg <= ARM_REG_D31 ? 8 : 4; }

// Capstone 5 files three instructions under other names than Capstone 4 does.
unsigned id_of(const cs_insn& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic.starts_with("movw")) return ARM_INS_MOVW;
  if (mnemonic.starts_with("movs")) return ARM_INS_MOV;
  return mnemonic.starts_with("nop") ? unsigned{ARM_INS_NOP} : instruction.id;
}

class Lowering {
 public:
  Lowering(const cs_insn& instruction, Instruction& out)
      : id_(id_of(instruction)),
        operands_(instruction.detail->arm.operands, instruction.detail->arm.op_count),
        text_(instruction.op_str),
        sets_flags_(instruction.detail->arm.update_flags),
        out_(out),
        write_(out, 4) {}

  void run() const {
    if (!control() && !transfer() && !arithmetic()) overwrite();
    leave_if_counter_is_set();
  }

 private:
  Register reg(std::size_t i) const {
    return i < operands_.size() && operands_[i].type == ARM_OP_REG ? register_of(operands_[i].reg)
                                                                   : kNoRegister;
  }
  bool prints(std::string_view part) const { return text_.find(part) != std::string_view::npos; }

  void leave_if_counter_is_set() const {
    if (out_.step_count > 0 && out_.steps[out_.step_count - 1].to == kArmCounter) {
      out_.steps[out_.step_count - 1].to = out_.through = kScratch;
      out_.flow = Flow::JumpIndirect;
    } else if ((out_.overwrites & mask_of(kArmCounter)) != 0) {
      out_.flow = Flow::JumpIndirect;
      out_.through = kArmCounter;
    }
  }

  bool leave(Flow flow) const {
    out_.flow = flow;
    return true;
  }

  bool control() const {
    switch (id_) {
      case ARM_INS_B:
      case ARM_INS_BL:
      case ARM_INS_BLX:
        if (operands_[0].type == ARM_OP_REG) {
          out_.through = reg(0);
          return leave(Flow::CallIndirect);
        }
        out_.target = operands_[0].imm;
        return leave(id_ == ARM_INS_B ? Flow::Jump : Flow::Call);
      case ARM_INS_BX:
        if (reg(0) == kArmCounter) write_.move(kScratch, register_operand(kArmCounter));
        out_.through = reg(0) == kArmCounter ? kScratch : reg(0);
        return leave(reg(0) == kArmLink ? Flow::Return : Flow::JumpIndirect);
      case ARM_INS_CBZ:
      case ARM_INS_CBNZ:
        write_.compare(reg(0), constant_operand(0));
        branch_if(id_ == ARM_INS_CBZ ? Condition::Equal : Condition::NotEqual, operands_[1].imm,
                  out_);
        return true;
      case ARM_INS_TBB:
      case ARM_INS_TBH: {
        const std::uint8_t shift = id_ == ARM_INS_TBH ? 1 : 0;
        const arm_op_mem& table = operands_[0].mem;
        StepWriter(out_, 1 << shift)
            .load(kScratch, {0, register_of(table.base), register_of(table.index), shift});
        write_.move(kArmCounter, {0, kArmCounter, kScratch, 1});
        return true;
      }
      case ARM_INS_UDF:
      case ARM_INS_TRAP:
        return leave(Flow::Trap);
      case ARM_INS_NOP:
        return leave(Flow::Nop);
      default:
        return false;
    }
  }

  bool transfer() const {
    switch (id_) {
      case ARM_INS_LDR:
        // The form of pop for one register.
        return reg(0) == kArmCounter && prints("[sp]") ? leave(Flow::Return) : single(true, 4);
      case ARM_INS_LDRB:
      case ARM_INS_LDRSB:
        return single(true, 1, id_ == ARM_INS_LDRSB);
      case ARM_INS_LDRH:
      case ARM_INS_LDRSH:
        return single(true, 2, id_ == ARM_INS_LDRSH);
      case ARM_INS_LDRD:
        return single(true, 4);
      case ARM_INS_STR:
      case ARM_INS_STRD:
        return single(false, 4);
      case ARM_INS_STRB:
      case ARM_INS_STRH:
        return single(false, id_ == ARM_INS_STRB ? 1 : 2);
      case ARM_INS_VLDR:
      case ARM_INS_VSTR:
        return single(id_ == ARM_INS_VLDR, float_register_size(operands_[0].reg));
      case ARM_INS_PUSH:
      case ARM_INS_VPUSH:
        return multiple(false, kArmStack, 0, true, true);
      case ARM_INS_POP:
      case ARM_INS_VPOP:
        return multiple(true, kArmStack, 0, false, true);
      case ARM_INS_LDM:
      case ARM_INS_LDMIB:
        return multiple(true, reg(0), 1, false, prints("!"));
      case ARM_INS_LDMDA:
      case ARM_INS_LDMDB:
        return multiple(true, reg(0), 1, true, prints("!"));
      case ARM_INS_STM:
      case ARM_INS_STMIB:
        return multiple(false, reg(0), 1, false, prints("!"));
      case ARM_INS_STMDA:
      case ARM_INS_STMDB:
        return multiple(false, reg(0), 1, true, prints("!"));
      default:
        return false;
    }
  }

  // One register or a pair. Capstone's versions disagree on how an operand's sign and a write-back
  // are recorded, but not on how they are printed.
  bool single(bool loads, unsigned size, bool is_signed = false) const {
    const std::size_t count = id_ == ARM_INS_LDRD || id_ == ARM_INS_STRD ? 2 : 1;
    if (operands_.size() <= count || operands_[count].type != ARM_OP_MEM) return false;
    const cs_arm_op& memory = operands_[count];
    const bool after = prints("], ");
    const Register base = register_of(memory.mem.base);
    const cs_arm_op& last = operands_.back();
    const std::int64_t distance =
        std::abs(std::int64_t{last.type == ARM_OP_IMM ? last.imm : memory.mem.disp});
    const Register index =
        last.type == ARM_OP_REG ? register_of(last.reg) : register_of(memory.mem.index);
    const bool plain_shift = last.shift.type == ARM_SFT_INVALID || last.shift.type == ARM_SFT_LSL;
    if (index != kNoRegister && (prints("-") || !plain_shift)) return false;
    const Operand offset = {prints("-") ? -distance : distance, kNoRegister, index,
                            static_cast<std::uint8_t>(last.shift.value)};
    Operand place = after ? Operand{} : offset;
    place.base = base;
    // A load into the base register comes last.
    const bool reversed = count == 2 && reg(0) == base;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t which = reversed ? 1 - i : i;
      Operand at = place;
      at.constant += static_cast<std::int64_t>(which * size);
      const StepWriter write(out_, size, is_signed);
      loads ? write.load(reg(which), at) : write.store(reg(which), at);
    }
    if (is_signed) write_.move(reg(0), register_operand(reg(0)));
    if (reg(0) != kArmCounter && (after || prints("!")))
      write_.compute(Operation::Add, base, base, offset);
    return true;
  }

  bool multiple(bool loads, Register base, std::size_t first, bool descends, bool advances) const {
    if (operands_.size() <= first) return false;
    std::uint64_t listed = 0;
    for (std::size_t i = first; i < operands_.size(); ++i) listed |= mask_of(reg(i));
    if (loads && (listed & mask_of(kArmCounter)) != 0) return leave(Flow::Return);
    const unsigned size = float_register_size(operands_[first].reg);
    const std::size_t count = operands_.size() - first;
    const auto total = static_cast<std::int64_t>(count * size);
    const bool skips = id_ == ARM_INS_LDMIB || id_ == ARM_INS_STMIB || id_ == ARM_INS_LDMDA ||
                       id_ == ARM_INS_STMDA;
    const std::int64_t start = (descends ? -total : 0) + (skips ? 4 : 0);
    if (count + (advances ? 1 : 0) > Instruction::kMostSteps ||
        (loads && (listed & mask_of(base)) != 0)) {
      out_.overwrites = loads ? listed : 0;
      out_.stored_registers = static_cast<std::uint16_t>(loads ? 0 : listed);
      const StepWriter whole(out_, count * size);
      loads ? whole.load(kNoRegister, register_operand(base, start))
            : whole.store(kNoRegister, register_operand(base, start));
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        const Operand place = register_operand(base, start + static_cast<std::int64_t>(i * size));
        const StepWriter write(out_, size);
        loads ? write.load(reg(first + i), place) : write.store(reg(first + i), place);
      }
    }
    if (advances)
      write_.compute(Operation::Add, base, base, constant_operand(descends ? -total : total));
    return true;
  }

  bool has_plain_operands() const {
    const cs_arm_op& last = operands_.back();
    // An Arm immediate may be printed as a value and a rotation.
    const bool rotated = operands_.size() > 2 && last.type == ARM_OP_IMM && id_ != ARM_INS_UBFX &&
                         id_ != ARM_INS_SBFX && operands_[operands_.size() - 2].type == ARM_OP_IMM;
    return !rotated && (last.shift.type <= ARM_SFT_LSR || last.shift.type == ARM_SFT_LSL_REG);
  }

  // The last operand: an immediate, or a register that may be shifted.
  Operand value() const {
    const cs_arm_op& last = operands_.back();
    if (last.type == ARM_OP_IMM) return constant_operand(static_cast<std::uint32_t>(last.imm));
    const Register source = register_of(last.reg);
    const auto amount = static_cast<std::uint8_t>(last.shift.value);
    switch (last.shift.type) {
      case ARM_SFT_INVALID:
        return register_operand(source);
      case ARM_SFT_LSL:
        return {0, kNoRegister, source, amount};
      case ARM_SFT_LSL_REG:
        write_.compute(Operation::ShiftLeft, kScratch, source,
                       register_operand(register_of(static_cast<int>(last.shift.value))));
        return register_operand(kScratch);
      default:
        write_.compute(
            last.shift.type == ARM_SFT_LSR ? Operation::ShiftRight : Operation::ShiftRightSigned,
            kScratch, source, constant_operand(amount));
        return register_operand(kScratch);
    }
  }

  // The first source, which Thumb's short forms leave out.
  Register source() const { return reg(operands_.size() > 2 ? 1 : 0); }

  bool with_flags_of_result() const {
    if (sets_flags_) write_.compare(reg(0), register_operand(reg(0)), Operation::Test);
    return true;
  }

  bool move(const Operand& b, Operation operation = Operation::Move) const {
    write_.move(reg(0), b, operation);
    return with_flags_of_result();
  }

  bool binary(Operation operation) const {
    write_.compute(operation, reg(0), source(), value());
    return with_flags_of_result();
  }

  // Arm's `lsl r0, r1, #2` is a move with a shifted operand; Thumb's has the amount as an operand.
  bool shift(Operation operation) const {
    return operands_.back().shift.type == ARM_SFT_INVALID ? binary(operation) : move(value());
  }

  // cmn and adds with a constant compare with its negative.
  void compare_negated(Register a, const Operand& b) const {
    if (operands_.back().type != ARM_OP_IMM) {
      out_.overwrites |= kFlagsMask;
    } else if (b.constant == 0) {
      write_.compare(a, register_operand(a), Operation::Test);
    } else {
      write_.compare(a, constant_operand(-b.constant));
    }
  }

  bool add_or_subtract(bool subtracts) const {
    Operand b = value();
    if (source() == kArmCounter && operands_.back().type == ARM_OP_IMM) {
      return move(register_operand(kArmCounter, subtracts ? -b.constant : b.constant),
                  Operation::MoveAddress);
    }
    if (!subtracts && (source() == kArmCounter || b.base == kArmCounter)) {
      if (b.index == kNoRegister) b.index = b.base == kArmCounter ? source() : b.base;
      b.base = kArmCounter;
      return move(b, reg(0) == kArmCounter ? Operation::Move : Operation::MoveAddress);
    }
    if (sets_flags_) subtracts ? write_.compare(source(), b) : compare_negated(source(), b);
    write_.compute(subtracts ? Operation::Subtract : Operation::Add, reg(0), source(), b);
    return true;
  }

  bool extend(std::uint8_t size, bool is_signed) const {
    return move({0, kNoRegister, reg(1), 0, size, is_signed});
  }

  bool bit_field() const {
    const int spare = 32 - operands_[3].imm;
    write_.compute(Operation::ShiftLeft, kScratch, reg(1),
                   constant_operand(spare - operands_[2].imm));
    write_.compute(id_ == ARM_INS_UBFX ? Operation::ShiftRight : Operation::ShiftRightSigned,
                   reg(0), kScratch, constant_operand(spare));
    return true;
  }

  // Clang rotates the index of a switch whose values are evenly spaced.
  bool rotate() const {
    const cs_arm_op& last = operands_.back();
    if (last.type != ARM_OP_IMM && last.shift.type != ARM_SFT_ROR) return false;
    const unsigned amount = last.type == ARM_OP_IMM ? last.imm : last.shift.value;
    write_.compute(Operation::ShiftRight, kScratch, reg(1), constant_operand(amount));
    write_.compute(Operation::Or, reg(0), kScratch,
                   {0, kNoRegister, reg(1), static_cast<std::uint8_t>(32 - amount % 32)});
    return with_flags_of_result();
  }

  bool arithmetic() const {
    if (operands_.size() < 2 || reg(0) == kNoRegister) return false;
    if (id_ == ARM_INS_ROR) return rotate();
    if (!has_plain_operands()) return false;
    const bool immediate = operands_.back().type == ARM_OP_IMM;
    switch (id_) {
      case ARM_INS_MOV:
        if (reg(0) == reg(1) && !sets_flags_ && operands_[1].shift.type == ARM_SFT_INVALID)
          return leave(Flow::Nop);
        return reg(0) == kArmCounter && reg(1) == kArmLink ? leave(Flow::Return) : move(value());
      case ARM_INS_MOVW:
        return move(value(), Operation::MoveUpper);
      case ARM_INS_MOVT:  // always after a move that cleared the upper half
        write_.compute(Operation::Add, reg(0), reg(0), constant_operand(value().constant << 16));
        return true;
      case ARM_INS_MVN:
        return immediate && move(constant_operand(~value().constant));
      case ARM_INS_ADR:
        return move(register_operand(kArmCounter, operands_[1].imm), Operation::MoveAddress);
      case ARM_INS_ADD:
      case ARM_INS_ADDW:
        return add_or_subtract(false);
      case ARM_INS_SUB:
      case ARM_INS_SUBW:
        return add_or_subtract(true);
      case ARM_INS_CMP:
      case ARM_INS_TST:
        write_.compare(reg(0), value(), id_ == ARM_INS_CMP ? Operation::Compare : Operation::Test);
        return true;
      case ARM_INS_CMN:
        compare_negated(reg(0), value());
        return true;
      case ARM_INS_AND:
        return binary(Operation::And);
      case ARM_INS_BIC:
        write_.compute(Operation::Xor, kScratch, value_in_register(), constant_operand(-1));
        write_.compute(Operation::And, reg(0), source(), register_operand(kScratch));
        return with_flags_of_result();
      case ARM_INS_ORR:
        return binary(Operation::Or);
      case ARM_INS_EOR:
        return binary(Operation::Xor);
      case ARM_INS_MUL:
        return binary(Operation::Multiply);
      case ARM_INS_LSL:
        return shift(Operation::ShiftLeft);
      case ARM_INS_LSR:
        return shift(Operation::ShiftRight);
      case ARM_INS_ASR:
        return shift(Operation::ShiftRightSigned);
      case ARM_INS_UXTB:
      case ARM_INS_SXTB:
        return extend(1, id_ == ARM_INS_SXTB);
      case ARM_INS_UXTH:
      case ARM_INS_SXTH:
        return extend(2, id_ == ARM_INS_SXTH);
      case ARM_INS_UBFX:
      case ARM_INS_SBFX:
        return operands_.size() == 4 && bit_field();
      default:
        return false;
    }
  }

  Register value_in_register() const {
    const Operand b = value();
    if (b.base != kNoRegister) return b.base;
    write_.move(kScratch, b);
    return kScratch;
  }

  void overwrite() const {
    // Capstone's record of what is written has gaps.
    const bool reads_only =
        id_ == ARM_INS_TEQ || id_ == ARM_INS_TST || id_ == ARM_INS_CMP || id_ == ARM_INS_CMN;
    for (std::size_t i = 0; i < operands_.size() && !reads_only; ++i) {
      const cs_arm_op& operand = operands_[i];
      const bool unmarked = i == 0 && operand.access == 0;
      if ((operand.access & CS_AC_WRITE) != 0 || unmarked || (i == 0 && prints("!"))) {
        out_.overwrites |= mask_of(reg(i));
      }
      if (operand.type == ARM_OP_MEM && (prints("!") || prints("], "))) {
        out_.overwrites |= mask_of(register_of(operand.mem.base));
      }
    }
    if (sets_flags_ || reads_only || prints("apsr") || prints("APSR"))
      out_.overwrites |= kFlagsMask;
  }

  unsigned id_;
  std::span<const cs_arm_op> operands_;
  std::string_view text_;
  bool sets_flags_;
  Instruction& out_;
  StepWriter write_;
};

}  // namespace

void lower_arm(const cs_insn& instruction, Instruction& out) { Lowering(instruction, out).run(); }

}  // namespace sizediff

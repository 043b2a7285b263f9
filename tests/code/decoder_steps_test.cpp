// Runs the steps of short pieces of assembly, and compares with what the manuals say that they do.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <optional>

#include "objdump_listing.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

constexpr Address kStart = 0x10000;

// Follows straight-line code until control leaves it.
class Machine {
 public:
  void place(const ListedInstruction& listed) {
    for (std::size_t i = 0; i < listed.bytes.size(); ++i)
      memory_[listed.address + i] = listed.bytes[i];
  }

  // Where control goes, if it leaves.
  std::optional<Address> run(const Instruction& instruction) {
    if (instruction.conditional && instruction.flow == Flow::Next && !holds(instruction.condition))
      return {};
    for (const Step& step : instruction.used_steps()) run(step);
    for (Register reg = 0; reg < kScratch; ++reg) {
      if ((instruction.overwrites >> reg & 1) != 0) registers_[reg] = kOverwritten;
    }
    if (instruction.flow == Flow::Next || instruction.flow == Flow::Nop) return {};
    if (instruction.conditional && !holds(instruction.condition)) return {};
    const bool direct = instruction.flow == Flow::Jump || instruction.flow == Flow::Call;
    return direct ? instruction.target : registers_[instruction.through];
  }

  std::uint64_t operator[](Register reg) const { return registers_[reg]; }

  static constexpr std::uint64_t kOverwritten = 0xbad;

 private:
  static std::uint64_t cut(std::uint64_t value, unsigned size, bool is_signed) {
    const unsigned spare = 64 - 8 * std::min(size, 8U);
    return is_signed ? static_cast<std::int64_t>(value << spare) >> spare : value << spare >> spare;
  }

  bool holds(Condition condition) const {
    const auto a = static_cast<std::int64_t>(left_);
    const auto b = static_cast<std::int64_t>(right_);
    const std::array outcomes = {(a == b),
                                 (a != b),
                                 (left_ < right_),
                                 (left_ <= right_),
                                 (left_ > right_),
                                 (left_ >= right_),
                                 (a < b),
                                 (a <= b),
                                 (a > b),
                                 (a >= b),
                                 (a - b < 0),
                                 (a - b >= 0),
                                 true};
    return outcomes[static_cast<std::size_t>(condition)];
  }

  void run(const Step& step) {
    const Operand& operand = step.b;
    const std::uint64_t index =
        cut(registers_[operand.index], operand.index_size == 0 ? 8 : operand.index_size,
            operand.index_signed);
    const std::uint64_t a = registers_[step.a];
    const std::uint64_t b = registers_[operand.base] + (index << operand.shift) + operand.constant;
    std::uint64_t loaded = 0;
    for (unsigned i = 0; i < step.size && i < 8; ++i) {
      if (step.operation == Operation::Store)
        memory_[b + i] = static_cast<std::uint8_t>(a >> 8 * i);
      if (step.operation == Operation::Load) loaded |= std::uint64_t{memory_[b + i]} << 8 * i;
    }
    if (step.operation == Operation::Compare || step.operation == Operation::Test) {
      left_ = cut(step.operation == Operation::Test ? a & b : a, step.size, true);
      right_ = step.operation == Operation::Test ? 0 : cut(b, step.size, true);
    }
    const std::map<Operation, std::uint64_t> results = {
        {Operation::Load, loaded},
        {Operation::Add, a + b},
        {Operation::Subtract, a - b},
        {Operation::Multiply, a * b},
        {Operation::And, a & b},
        {Operation::Or, a | b},
        {Operation::Xor, a ^ b},
        {Operation::ShiftLeft, a << b % 64},
        {Operation::ShiftRight, cut(a, step.size, false) >> b % 64},
        {Operation::ShiftRightSigned, static_cast<std::int64_t>(cut(a, step.size, true)) >> b % 64},
        {Operation::Select, holds(step.condition) ? a : b},
        {Operation::SetIf, holds(step.condition)}};
    if (step.to == kNoRegister) return;
    registers_[step.to] = cut(results.contains(step.operation) ? results.at(step.operation) : b,
                              step.size, step.is_signed);
  }

  std::array<std::uint64_t, kNoRegister + 1> registers_ = {};
  std::map<Address, std::uint8_t> memory_;
  std::uint64_t left_ = 0;
  std::uint64_t right_ = 0;
};

struct Example {
  // Starts at kStart.
  std::string assembly;
  // The address that control leaves to, or else the value of the first argument register.
  std::uint64_t outcome = 0;
};

std::uint64_t outcome_of(const Example& example, const TestProcessor& processor, Decoder& decoder) {
  const Workspace workspace;
  const bool is_arm = processor.target.architecture == Architecture::Arm;
  workspace.write("a.s",
                  (is_arm ? ".syntax unified\n" : "") + ("start:\n" + example.assembly) + "\n");
  workspace.must_run(
      fmt::format("{0}gcc {1} -c a.s -o a.o && {0}ld {2} -Ttext={3:#x} -e {3:#x} a.o -o a && "
                  "{0}objcopy -O binary a a.bin",
                  tool_prefix(processor.name), processor.flags,
                  processor.name == "rv32" ? "-m elf32lriscv --no-relax" : "--no-relax", kStart));
  const std::string code = workspace.read("a.bin");
  Machine machine;
  machine.place({kStart, {code.begin(), code.end()}});
  decoder.restart();
  const CodeMode mode = processor.target.m_profile ? CodeMode::Thumb : CodeMode::Native;
  Instruction instruction;
  for (std::size_t at = 0; at < code.size(); at += instruction.size) {
    REQUIRE(decoder.decode(as_bytes(code).subspan(at), kStart + at, mode, instruction));
    const std::optional<Address> target = machine.run(instruction);
    if (instruction.flow == Flow::Return) break;
    if (target) return *target;
  }
  return machine[processor.target.convention.first_argument];
}

void check_examples(const std::string& name, const std::vector<Example>& examples) {
  const TestProcessor& processor = test_processor_named(name);
  const std::unique_ptr<Decoder> decoder = decoder_for(processor);
  if (!decoder) return;
  for (const Example& example : examples) {
    INFO(name, ": ", example.assembly);
    CHECK(outcome_of(example, processor, *decoder) == example.outcome);
  }
}

}  // namespace

TEST_CASE("AArch64 steps compute what the instructions do") {
  check_examples(
      "aarch64",
      {{"adrp x1, start+0x5123; add x0, x1, :lo12:start+0x5123", kStart + 0x5123},
       {"adrp x1, 1f; ldr x0, [x1, :lo12:1f]; ret; .balign 8; 1: .quad 77", 77},
       {"mov w0, 0x1234; movk w0, 0xabcd, lsl 16", 0xabcd1234},
       {"mov w1, -2; mov sp, x1; strb w1, [sp, 3]; ldrsb w0, [sp, 3]", 0xfffffffe},
       {"mov w1, 0x1f80; ubfx w0, w1, 7, 4", 15},
       {"mov w1, 0x80; sxtb x0, w1", ~std::uint64_t{0x7f}},
       {"mov x1, 5; mov x2, 6; stp x1, x2, [sp, -16]!; ldp x3, x0, [sp], 16; add x0, sp, x0", 6},
       {"mov w1, 3; cmp w1, 4; cset w2, lo; csinc w0, w1, w2, hi", 2},
       {"mov w1, 9; tbz w1, 3, start+8; tbnz w1, 0, start+64", kStart + 64},
       {"mov w1, 1; adr x2, 1f; ldrb w1, [x2, w1, uxtw]; adr x2, start+64; add x2, x2, w1, sxtb 2; "
        "br x2; 1: .byte 0, -3, 0, 0",
        kStart + 52},
       {"mov w1, 5; cmp w1, 5; ccmp w1, 15, 4, ne; cset w0, eq", 1},
       {"mov w1, 15; cmp w1, 5; ccmp w1, 15, 4, ne; cset w0, eq", 1},
       {"mov w1, 6; cmp w1, 5; ccmp w1, 15, 4, ne; cset w0, eq", 0},
       {"mov w1, 15; cmp w1, 5; ccmp w1, 15, 0, eq; cset w0, eq", 0},
       {"mov w1, 15; cmp w1, 5; ccmp w1, 15, 0, hi; cset w0, eq", 1},
       {"fcvtzs w0, s0", Machine::kOverwritten}});
}

TEST_CASE("Thumb steps compute what the instructions do") {
  check_examples("cortex-m4",
                 {{"movw r0, 0x5678; movt r0, 0x1234", 0x12345678},
                  {"nop; ldr r0, 1f; bx lr; .balign 4; 1: .word 77", 77},
                  {"nop; adr r0, 1f; bx lr; .balign 4; 1: .word 0", kStart + 8},
                  {"movs r1, 1; tbb [pc, r1]; .byte 1, 9", kStart + 6 + 18},
                  {"movs r1, 1; tbh [pc, r1, lsl 1]; .short 1, 300", kStart + 6 + 600},
                  {"movs r1, 1; adr r2, 1f; ldr pc, [r2, r1, lsl 2]; 1: .word 0, 0x2001", 0x2001},
                  {"movs r0, 1; cmp r0, 1; itte eq; addeq r0, 4; addeq r0, 8; movne r0, 0", 13},
                  {"movs r1, 8; mov sp, r1; movs r2, 5; push {r1, r2}; ldr r0, [sp, 4]", 5},
                  {"movs r1, 64; movs r2, 5; str r2, [r1, -4]!; ldr r0, [r1], 8; add r0, r1", 73},
                  {"mvn r1, 1; uxtb r0, r1; bic r0, r0, 2", 0xfc},
                  {"movs r1, 3; subs r1, 3; beq start+32", kStart + 32},
                  {"movs r1, 5; cmp r1, 5; it ne; cmpne r1, 15; beq start+32", kStart + 32},
                  {"movs r0, 7; pop {r4, pc}; movs r0, 8", 7}});
}

TEST_CASE("Arm steps compute what the instructions do") {
  check_examples("cortex-a7",
                 {{"mov r1, 2; cmp r1, 3; addls pc, pc, r1, lsl 2", kStart + 16 + 8},
                  {"mov r1, 1; cmp r1, 3; ldrls pc, [pc, r1, lsl 2]; nop; .word 0, 0x2000", 0x2000},
                  {"mov r0, 0x100; add r0, pc, r0", kStart + 12 + 0x100},
                  {"mov r1, 1; mov r2, 5; orr r0, r1, r1, lsl r2; cmp r0, 0; moveq r0, 0", 33}});
}

TEST_CASE("the instructions of Armv8.1-M are not taken for those that Capstone sees in them") {
  check_examples("cortex-m55",
                 {{"movs r1, 3; movs r2, 4; cmp r1, r2; csel r0, r1, r2, hi", 4},
                  {"movs r1, 3; cmp r1, 3; cset r0, eq", 1},
                  {"movs r0, 3; dls lr, r0", 3},
                  {"nop; 1: nop; nop; le lr, 1b", kStart + 2},
                  {"wls lr, r0, 1f; nop; nop; 1: nop", kStart + 8},
                  {"movs r0, 3; lsll r0, r1, 4", Machine::kOverwritten},
                  {"movs r0, 3; vaddv.s32 r0, q1", Machine::kOverwritten},
                  {"movs r0, 3; vldrw.u32 q0, [r0], 16", Machine::kOverwritten},
                  {"movs r0, 3; vldrw.u32 q0, [r0]; vadd.i32 q0, q1, r0; vctp.32 r0", 3}});
}

TEST_CASE("RISC-V steps compute what the instructions do" *
          doctest::skip(!is_built_to_decode("rv32"))) {
  check_examples("rv32", {{"lui a0, %hi(0x80001ffc); addi a0, a0, %lo(0x80001ffc)", 0x80001ffc},
                          {"nop; lla a0, start+0x12345", kStart + 0x12345},
                          {"call start+0x200000", kStart + 0x200000},
                          {"li a0, 4; jal t0, start+64; addi a0, a0, 1", 5},
                          {"li a1, -2; addi sp, sp, 64; sw a1, 4(sp); lb a0, 4(sp)", 0xfffffffe},
                          {"li a0, 0x1f000; srli a0, a0, 12; andi a0, a0, 7", 7}});
  check_examples("rv64",
                 {{"li a0, 1; slliw a0, a0, 31", 0xffffffff80000000},
                  {"li a1, 3; li a2, 4; bgeu a1, a2, start; bltu a1, a2, start+32", kStart + 32},
                  {"li a1, 0; seqz a0, a1", 1},
                  {".option arch, +zba; li a1, 3; li a2, 100; sh2add a0, a1, a2", 112}});
}

}  // namespace sizediff::test

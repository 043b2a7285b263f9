#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <regex>

#include "objdump_listing.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

// What objdump's text says of one kind of instruction. The patterns match whole mnemonics.
struct Syntax {
  std::regex calls;
  std::regex jumps;
  std::regex conditional_jumps;
  // Those whose first operand, though a register, is no result.
  std::regex resultless;
  std::map<std::string, Register> registers;
};

Syntax syntax_of(Architecture architecture) {
  const std::string conditions = "(eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)";
  std::map<std::string, Register> registers;
  if (architecture == Architecture::AArch64) {
    for (Register i = 0; i < 31; ++i)
      registers[fmt::format("x{}", i)] = registers[fmt::format("w{}", i)] = i;
    registers["sp"] = 31;
    return {std::regex("bl"), std::regex("b"), std::regex("b\\...|[ct]bn?z"),
            std::regex("st.*|c?cm[pn]|tst|bl?r|ret|(ld(add|clr|eor|set)|swp).*"), registers};
  }
  if (architecture == Architecture::Arm) {
    for (Register i = 0; i < 10; ++i) registers[fmt::format("r{}", i)] = i;
    registers.insert({{"sl", 10}, {"fp", 11}, {"ip", 12}, {"sp", 13}, {"lr", 14}});
    return {std::regex("blx?" + conditions + "?"), std::regex("b(\\.[nw])?"),
            std::regex("b" + conditions + "(\\.[nw])?|cbn?z|le(tp)?|wls.*"),
            std::regex("([fv]?st|[fv]?ldm|cm[pn]|tst|teq|bl?x|vctp).*"), registers};
  }
  std::istringstream names(
      "ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 "
      "t6");
  Register number = 1;
  for (std::string name; names >> name;) registers[name] = number++;
  return {std::regex("jal"), std::regex("j"), std::regex("b(eq|ne|lt|ge|gt|le)[uz]?"),
          std::regex("s[bhwd]|j(al)?r|fs(rm|flags|csr)"), registers};
}

struct Expectation {
  Flow flow = Flow::Next;
  bool conditional = false;
  bool has_result = false;
};

Expectation expectation_of(const std::string& mnemonic, const Syntax& syntax) {
  if (std::regex_match(mnemonic, syntax.conditional_jumps)) return {Flow::Jump, true};
  if (std::regex_match(mnemonic, syntax.jumps)) return {Flow::Jump};
  if (std::regex_match(mnemonic, syntax.calls)) return {Flow::Call};
  return {.has_result = !std::regex_match(mnemonic, syntax.resultless)};
}

bool sets(const Instruction& instruction, Register reg) {
  const auto steps = instruction.used_steps();
  return (instruction.overwrites >> reg & 1) != 0 ||
         std::any_of(steps.begin(), steps.end(), [&](const Step& step) { return step.to == reg; });
}

// Empty where the decoder agrees with objdump.
std::string disagreement(const ListedInstruction& listed, const Instruction& decoded,
                         const Expectation& expected, const Syntax& syntax) {
  if (decoded.size != listed.bytes.size()) return "size";
  const std::string& operands = listed.operands;
  const std::size_t symbol = operands.find(" <");
  if (expected.flow != Flow::Next && symbol != std::string::npos) {
    if (operands.starts_with("t0,") && expected.flow == Flow::Call) return "";
    if (decoded.flow != expected.flow) return "flow";
    if (expected.flow == Flow::Jump && decoded.conditional != expected.conditional)
      return "condition";
    const std::size_t start = operands.find_last_of(" ,", symbol - 1) + 1;
    return decoded.target == std::stoull(operands.substr(start), nullptr, 16) ? "" : "target";
  }
  const bool leaves = decoded.flow != Flow::Next && decoded.flow != Flow::Nop;
  const bool returns = listed.mnemonic == "ret" ||
                       (listed.mnemonic.starts_with("bx") && operands == "lr") ||
                       (operands.ends_with("pc}") && !listed.mnemonic.starts_with("push"));
  if (returns && decoded.flow != Flow::Return) return "return";
  static const std::vector<std::string> kOtherExits = {"br", "bl",  "bx",    "j",
                                                       "tb", "udf", "ebreak"};
  const bool may_leave =
      returns || operands.starts_with("pc") ||
      std::any_of(kOtherExits.begin(), kOtherExits.end(),
                  [&](const std::string& start) { return listed.mnemonic.starts_with(start); });
  if (leaves != may_leave) return "flow";
  const auto result = syntax.registers.find(operands.substr(0, operands.find(',')));
  const bool has_result =
      expected.has_result && result != syntax.registers.end() && decoded.flow != Flow::Nop;
  return has_result && !sets(decoded, result->second) ? "result" : "";
}

void check_against_objdump(const std::string& name) {
  const TestProcessor& processor = test_processor_named(name);
  const std::unique_ptr<Decoder> decoder = decoder_for(processor);
  if (!decoder) return;
  // Linked, so that the branches have their targets.
  const std::string listing = Workspace().must_run(
      fmt::format("{0}gcc {1} -nostdlib -static "
                  "-Wl,-e,0,--unresolved-symbols=ignore-all,--noinhibit-exec,-z,muldefs,"
                  "--whole-archive -lgcc -o all && {0}objdump -d all | sed -n 1,30000p",
                  tool_prefix(processor.name), processor.flags));
  const Syntax syntax = syntax_of(processor.target.architecture);
  std::map<std::string, Expectation> expectations;
  std::map<std::string, std::string> faults;
  const std::vector<ListedInstruction> instructions = parse_listing(listing, processor);
  std::size_t unknown = 0;
  for (const ListedInstruction& listed : instructions) {
    const auto [entry, fresh] = expectations.try_emplace(listed.mnemonic);
    if (fresh) entry->second = expectation_of(listed.mnemonic, syntax);
    Instruction decoded;
    const bool known = decoder->decode(listed.bytes, listed.address, listed.mode, decoded);
    if (!known) {
      ++unknown;
    } else if (const std::string fault = disagreement(listed, decoded, entry->second, syntax);
               !fault.empty()) {
      faults[listed.mnemonic] =
          fmt::format("{} of `{} {}`\n", fault, listed.mnemonic, listed.operands);
    }
  }
  std::string all_faults;
  for (const auto& [mnemonic, fault] : faults) all_faults += fault;
  INFO(name);
  CHECK(all_faults == "");
  CHECK(instructions.size() > 10000);
  CHECK(unknown == 0);
}

}  // namespace

TEST_CASE(
    "over libgcc, sizes, branches, targets and result registers are those that objdump shows") {
  for (const char* name :
       {"aarch64", "cortex-a7", "cortex-m0", "cortex-m4", "cortex-m55", "rv32", "rv64"}) {
    check_against_objdump(name);
  }
}

}  // namespace sizediff::test

#include <doctest/doctest.h>

#include <sstream>

#include "code/isa/decoder.h"
#include "support/locations.h"
#include "support/workspace.h"

#ifdef __x86_64__

using namespace sizediff;

namespace {

// Returns how many instructions it checked.
int check_against_objdump(const test::Workspace& workspace, const std::string& file) {
  const auto decoder = make_x86_decoder();
  std::istringstream listing(workspace.must_run("objdump -d --insn-width=16 -j .text " + file));
  int checked = 0;
  for (std::string line; std::getline(listing, line);) {
    const std::size_t first_tab = line.find(":\t");
    const std::size_t second_tab = line.find('\t', first_tab + 2);
    if (first_tab == std::string::npos || second_tab == std::string::npos) continue;
    std::vector<std::uint8_t> code;
    std::istringstream bytes(line.substr(first_tab + 2, second_tab - first_tab - 2));
    for (unsigned byte = 0; bytes >> std::hex >> byte;)
      code.push_back(static_cast<std::uint8_t>(byte));
    // objdump shows fwait as a prefix of the next instruction.
    if (code[0] == 0x9b) continue;
    const std::size_t size = code.size();
    code.resize(size + 16, 0xcc);

    Instruction instruction;
    decoder->decode(code, std::stoull(line, nullptr, 16), CodeMode::Native, instruction);
    std::istringstream text(line.substr(second_tab + 1));
    std::string mnemonic;
    Address target = 0;
    const bool is_direct = text >> mnemonic && (mnemonic[0] == 'j' || mnemonic == "call") &&
                           text >> std::hex >> target;
    const bool branches = instruction.flow == Flow::Call || instruction.flow == Flow::Jump;
    if (instruction.size != size || (is_direct && (!branches || instruction.target != target))) {
      FAIL(line);
    }
    ++checked;
  }
  return checked;
}

}  // namespace

TEST_CASE("x86-64 sizes and branch targets are objdump's, over the system's maths library") {
  const test::Workspace workspace;
  CHECK(check_against_objdump(workspace, "\"$(gcc -print-file-name=libm.so.6)\"") > 10000);
}

TEST_CASE("x86-64 instructions that Capstone may not know are stepped over") {
  const test::Workspace workspace;
  workspace.write("a.s", R"(
    vpdpbusd 64(%rax,%rbx,4), %zmm17, %zmm30{%k3}
    vpternlogd $0x96, table(%rip), %zmm1, %zmm2
    vdpbf16ps %zmm3, %zmm2, %zmm1
    tileloadd (%rax,%rcx,1), %tmm1
    kshiftlq $3, %k1, %k2
    vzeroupper
    movabs 0x1122334455667788, %al
    enter $16, $0
    testw $0x1234, (%rax)
  table:)");
  workspace.must_run("gcc -c a.s");
  CHECK(check_against_objdump(workspace, "a.o") == 9);
}

#else

TEST_CASE("x86 instructions have the lengths that objdump gives") {
  sizediff::test::report_skipped("these tests are written in x86 instructions");
}

#endif

#include "objdump_listing.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <sstream>

#include "support/fixture.h"

namespace sizediff::test {

const TestProcessor& test_processor_named(const std::string& name) {
  const Target arm = {.architecture = Architecture::Arm, .pointer_size = 4, .convention = kAapcs32};
  const Target rv64 = {.architecture = Architecture::RiscV, .convention = kRiscVConvention};
  Target rv32 = rv64;
  rv32.pointer_size = 4;
  Target cortex_m = arm;
  cortex_m.m_profile = true;
  Target m55 = cortex_m;
  m55.armv8_1_m = true;
  static const std::vector<TestProcessor> processors = {
      {"aarch64", "", {.architecture = Architecture::AArch64, .convention = kAapcs64}},
      {"cortex-a7", "-mcpu=cortex-a7", arm},
      {"cortex-m0", "-mcpu=cortex-m0 -mthumb", cortex_m},
      {"cortex-m4", "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard", cortex_m},
      {"cortex-m55", "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard", m55},
      {"rv32", "-march=rv32imac -mabi=ilp32", rv32},
      {"rv64", "-march=rv64imafdc -mabi=lp64d", rv64}};
  return *std::find_if(processors.begin(), processors.end(),
                       [&](const TestProcessor& processor) { return processor.name == name; });
}

std::unique_ptr<Decoder> decoder_for(const TestProcessor& processor) {
  if (!is_built_to_decode(processor.name) || !can_build_for(processor.name)) return nullptr;
  std::unique_ptr<Decoder> decoder = make_decoder(processor.target);
  REQUIRE(decoder != nullptr);
  return decoder;
}

std::vector<ListedInstruction> parse_listing(const std::string& listing,
                                             const TestProcessor& processor) {
  std::vector<ListedInstruction> instructions;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    // "   1c:\tf000 f800 \tbl\t24 <f>"
    std::istringstream columns(line);
    std::string address;
    std::string encoding;
    ListedInstruction listed;
    std::getline(columns, address, '\t');
    std::getline(columns, encoding, '\t');
    std::getline(columns, listed.mnemonic, '\t');
    std::getline(columns, listed.operands);
    if (!address.ends_with(':') || listed.mnemonic.empty() || listed.mnemonic[0] == '.') continue;
    listed.address = std::stoull(address, nullptr, 16);
    std::istringstream groups(encoding);
    for (std::string group; groups >> group;) {
      const auto value = std::stoul(group, nullptr, 16);
      for (std::size_t i = 0; i < group.size() / 2; ++i)
        listed.bytes.push_back(value >> 8 * i & 0xff);
      if (processor.target.architecture == Architecture::Arm && group.size() == 4) {
        listed.mode = CodeMode::Thumb;
      }
    }
    instructions.push_back(std::move(listed));
  }
  return instructions;
}

}  // namespace sizediff::test

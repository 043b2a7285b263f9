// Machine code as objdump lists it, for testing decoders against.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "code/isa/decoder.h"

namespace sizediff::test {

struct ListedInstruction {
  Address address = 0;
  std::vector<std::uint8_t> bytes;
  CodeMode mode = CodeMode::Native;
  std::string mnemonic;
  std::string operands;
};

struct TestProcessor {
  // A TARGET of fixtures/Makefile.
  std::string name;
  std::string flags;
  Target target;
};

const TestProcessor& test_processor_named(const std::string& name);

// Null where this build has no such decoder, and where the cross compiler is missing, which is a
// skip.
std::unique_ptr<Decoder> decoder_for(const TestProcessor& processor);

// Reads the output of `objdump -d`, leaving out data.
std::vector<ListedInstruction> parse_listing(const std::string& listing,
                                             const TestProcessor& processor);

}  // namespace sizediff::test

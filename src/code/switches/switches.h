// Finds a function's switches, and the cases that each block lies in.
//
// For each unknown that branches decide on, one pass gives each block the set of values with which
// it can be reached. A block with one value is that value's case, one with several is shared by
// their cases, and one that all live values reach lies after the switch.
#pragma once

#include <vector>

#include "code/code_graph.h"

namespace sizediff {

struct BlockCases {
  std::uint16_t path = 0;
  // The block ends in a switch's test, from this instruction on; the test has a path of its own.
  std::uint16_t dispatches = kNoSwitch;
  std::uint16_t test_path = 0;
  Index first_test = kNoIndex;
};

struct FunctionSwitches {
  // The outer before the inner.
  std::vector<Switch> switches;
  std::vector<CasePath> paths;
  std::vector<BlockCases> blocks;
};

void find_switches(const FunctionView& function, std::span<const BlockFacts> facts,
                   FunctionSwitches& found);

}  // namespace sizediff

// Finds a function's switches, and the cases that each block lies in.
//
// For each unknown that branches decide on, one pass gives each block the set of values with which
// it can be reached. A block with one value is that value's case, one with several is shared by
// their cases, and one that all live values reach lies after the switch.
#pragma once

#include <vector>

#include "code/flow/error_paths.h"

namespace sizediff {

enum class Fallback : std::uint8_t { Continues, Reports, Aborts };

// The branches of one function on one unknown, which may be a dtype. Whether it is one is decided
// when the whole program is known.
struct Switch {
  // The values that do not fail; those among them with blocks of their own; and those that stand
  // behind a selection check.
  Lanes live = 0;
  Lanes own = 0;
  Lanes guarded = 0;
  // Values that only jump into the case of the dtype that they are computed as.
  Lanes promoted = 0;
  // Values with a case of their own that only fails.
  Lanes failing = 0;
  // The offset of the field that it reads; negative where it does not read one.
  std::int32_t field = -1;
  // The path that the switch itself lies in.
  std::uint16_t within = 0;
  // In bytes; 0 where the code does not show it.
  std::uint8_t width = 0;
  std::uint8_t case_count = 0;
  // What becomes of values that no dtype has.
  Fallback fallback = Fallback::Continues;
  Message message = Message::None;
  // Its unknown is what a register holds at the function's entry.
  bool on_argument = false;
};

// The cases that a block lies in, as a list from the innermost out. Path 0 is the empty one.
struct CasePath {
  Lanes values = 0;
  std::uint16_t outer = 0;
  std::uint16_t in_switch = 0;
};

inline constexpr std::uint16_t kNoSwitch = 0xffff;
inline constexpr std::uint16_t kSelectionCheck = 0xfffe;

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

// Ranges that are known better than the part around them: an operator's entry in a table of all,
// and a call that debug info says was inlined.
#pragma once

#include <vector>

#include "attribute/operator_seeds.h"

namespace sizediff {

struct Overlay {
  Address address = 0;
  std::uint64_t size = 0;
  // Its operator and dtypes, where it has any.
  Label label;

  // The overlay fills in only what is [none] or [shared].
  Label over(Label below) const;
};

// Sorted, and none overlaps another.
std::vector<Overlay> find_overlays(const Program& program,
                                   std::span<const Registration> registrations,
                                   std::span<const OperatorSeed> seeds, TextPool& texts);

}  // namespace sizediff

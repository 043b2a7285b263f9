// `why` and `selection` answer for one binary. In a package, each is asked and one is chosen.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/load.h"

namespace sizediff {

struct Bid {
  // Of the binaries for one device, the one with the most counts.
  std::int64_t bytes = 0;
  // Of those, the most urgent is chosen, and then again the one with the most.
  int urgency = 0;
};

// Nothing for a binary that the question is not about.
using Bidder = std::function<std::optional<Bid>(const LoadedBuild&)>;

struct ChosenBinary {
  LoadedBuild build;
  // The paths of the others that bid.
  std::vector<std::string> others;
  // The files that may hold code and could not be asked, each with what it is.
  std::vector<std::string> unread;
};

// Any input but a package is its own choice, and is not asked. Where none bids, the largest is
// chosen. Throws Error for a package without a binary that can be read.
ChosenBinary choose_binary(const BuildInput& input, const Rules& rules, bool quick,
                           const Bidder& bidder);

}  // namespace sizediff

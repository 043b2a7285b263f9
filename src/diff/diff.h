// Which pieces of two builds are the same thing. A diff matches before it subtracts, so that a
// renamed archive or a renumbered lambda is no change.
#pragma once

#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

// One build's half of a Diff.
struct DiffSide {
  // For each object and each owner, its counterpart in the other build, or kNoIndex.
  std::vector<Index> object_partner;
  std::vector<Index> owner_partner;
  // For each piece, the number of its match. A match has any number of pieces from either build;
  // one with pieces of a single build was added or removed.
  std::vector<Index> match;
};

struct Diff {
  DiffSide old_side;
  DiffSide new_side;
  Index match_count = 0;
};

Diff match_builds(const Ledger& old_build, const Ledger& new_build);

// A label other than [none], [shared] and [padding].
constexpr bool is_name(Text label) { return label > Text::Padding; }

}  // namespace sizediff

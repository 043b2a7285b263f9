// What the changed bytes are.
#pragma once

#include <vector>

#include "diff/diff.h"
#include "explain/explanation.h"

namespace sizediff {

// Two builds, matched, with the kind of finding that each piece counts towards. The delta of a kind
// is the size of its new pieces less that of its old ones, in any measure.
struct Comparison {
  const Ledger& old_build;
  const Ledger& new_build;
  Diff diff;
  std::vector<FindingKind> old_kinds;
  std::vector<FindingKind> new_kinds;
};

Comparison compare(const Ledger& old_build, const Ledger& new_build);

// The pieces that take part, as a flag for each; an empty list takes all of its build.
struct PieceFilter {
  std::vector<bool> old_pieces;
  std::vector<bool> new_pieces;
};

// Their deltas sum to that of the pieces which take part.
std::vector<Finding> find_changes(const Comparison& comparison, Measure measure,
                                  const PieceFilter& filter = {});

}  // namespace sizediff

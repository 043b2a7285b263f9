// One build of a comparison, seen from its own side. Every finding is the same for either build
// but for its sign.
#pragma once

#include "diff/diff.h"

namespace sizediff {

struct Side {
  const Ledger& ledger;
  const DiffSide& diff;
  const Ledger& other;
  const DiffSide& other_diff;
  bool is_new = false;
};

inline Side old_side_of(const Ledger& old_build, const Ledger& new_build, const Diff& diff) {
  return {old_build, diff.old_side, new_build, diff.new_side, false};
}

inline Side new_side_of(const Ledger& old_build, const Ledger& new_build, const Diff& diff) {
  return {new_build, diff.new_side, old_build, diff.old_side, true};
}

}  // namespace sizediff

// Which of many patterns could match a name, found without demangling it.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "rules/needle_set.h"
#include "rules/pattern.h"

namespace sizediff {

class PatternIndex {
 public:
  PatternIndex() = default;
  explicit PatternIndex(std::span<const Pattern* const> patterns);

  // Positions among the patterns, in order.
  void find_candidates(std::string_view name, std::vector<Index>& candidates) const;

 private:
  NeedleSet needles_;
  // Each pattern is listed under its longest needle. Its others, such as `detail`, are too common
  // to be looked for in every name.
  std::vector<std::vector<Index>> patterns_by_needle_;
  std::vector<std::vector<std::string>> other_needles_;
  std::vector<Index> without_needle_;
};

}  // namespace sizediff

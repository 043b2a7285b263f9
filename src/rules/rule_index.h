// Finds the rules that apply to a symbol without trying them all.
#pragma once

#include <span>
#include <vector>

#include "rules/active_rule.h"
#include "rules/pattern_index.h"

namespace sizediff {

// Results are in the order of the rules, and live until this thread's next call.
class RuleIndex {
 public:
  RuleIndex() = default;
  explicit RuleIndex(std::vector<const ActiveRule*> rules);

  // Those that could match a symbol, mangled or not, or anything in its template arguments.
  std::span<const ActiveRule* const> candidates_for(std::string_view name) const;

  // Those whose `match` and `except` let this plain name through.
  std::span<const ActiveRule* const> rules_matching(std::string_view path) const;

 private:
  std::vector<const ActiveRule*> rules_;
  PatternIndex patterns_;
  // Tells its answers from another index's in a thread's cache.
  std::uint64_t serial_ = 0;
};

}  // namespace sizediff

// A rule as it applies to one build.
#pragma once

#include <atomic>

#include "rules/rule_file.h"

namespace sizediff {

// Whether a rule has matched anything, which any thread may find out.
class MatchRecord {
 public:
  void note() const {
    if (!has_matched()) matched_.store(true, std::memory_order_relaxed);
  }
  bool has_matched() const { return matched_.load(std::memory_order_relaxed); }

 private:
  mutable std::atomic<bool> matched_ = false;
};

struct ActiveRule {
  ActiveRule(const Rule& its_rule, const RuleFile& its_file, Index its_runtime)
      : rule(its_rule), file(its_file), runtime(its_runtime) {}

  bool matches(std::string_view subject) const {
    return rule.match.matches(subject) && !matches_any(rule.except, subject);
  }

  const Rule& rule;
  const RuleFile& file;
  Index runtime;
  MatchRecord record;
};

}  // namespace sizediff

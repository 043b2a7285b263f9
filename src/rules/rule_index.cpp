#include "rules/rule_index.h"

#include <atomic>

#include "base/hash.h"

namespace sizediff {
namespace {

// A template's instances, a function's lambdas and the types in their arguments all repeat a few
// plain names, and neighbours in a file repeat them most.
constexpr std::size_t kRememberedPaths = 2048;

struct Answer {
  std::uint64_t serial = 0;
  std::string path;
  std::vector<const ActiveRule*> rules;
};

}  // namespace

RuleIndex::RuleIndex(std::vector<const ActiveRule*> rules) : rules_(std::move(rules)) {
  static std::atomic<std::uint64_t> made = 0;
  serial_ = ++made;
  std::vector<const Pattern*> patterns;
  patterns.reserve(rules_.size());
  for (const ActiveRule* active : rules_) patterns.push_back(&active->rule.match);
  patterns_ = PatternIndex(patterns);
}

std::span<const ActiveRule* const> RuleIndex::candidates_for(std::string_view name) const {
  thread_local std::vector<Index> positions;
  thread_local std::vector<const ActiveRule*> candidates;
  patterns_.find_candidates(name, positions);
  candidates.clear();
  for (const Index position : positions) candidates.push_back(rules_[position]);
  return candidates;
}

std::span<const ActiveRule* const> RuleIndex::rules_matching(std::string_view path) const {
  thread_local std::vector<Answer> answers(kRememberedPaths);
  Answer& answer = answers[hash_text(path) % kRememberedPaths];
  if (answer.serial == serial_ && answer.path == path) return answer.rules;
  answer.serial = serial_;
  answer.path = path;
  answer.rules.clear();
  for (const ActiveRule* active : candidates_for(path)) {
    if (active->matches(path)) answer.rules.push_back(active);
  }
  return answer.rules;
}

}  // namespace sizediff

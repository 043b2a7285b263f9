#include "rules/pattern_index.h"

#include <map>

namespace sizediff {

PatternIndex::PatternIndex(std::span<const Pattern* const> patterns) {
  std::vector<std::string> needles;
  std::map<std::string, Index> known;
  for (Index position = 0; position < patterns.size(); ++position) {
    std::vector<Index>& own = needles_by_pattern_.emplace_back();
    for (const std::string& run : patterns[position]->identifiers()) {
      if (run.size() < NeedleSet::kShortest) break;
      const auto [entry, is_new] = known.emplace(run, static_cast<Index>(needles.size()));
      if (is_new) needles.push_back(run);
      own.push_back(entry->second);
    }
    patterns_by_needle_.resize(needles.size());
    (own.empty() ? without_needle_ : patterns_by_needle_[own.front()]).push_back(position);
  }
  needles_ = NeedleSet(std::move(needles));
}

void PatternIndex::find_candidates(std::string_view name, std::vector<Index>& candidates) const {
  thread_local std::vector<Index> found;
  found.clear();
  const auto is_found = [](Index needle) {
    return std::find(found.begin(), found.end(), needle) != found.end();
  };
  needles_.search(name, [&](Index needle, std::size_t) {
    if (!is_found(needle)) found.push_back(needle);
  });
  candidates = without_needle_;
  for (const Index needle : found) {
    for (const Index pattern : patterns_by_needle_[needle]) {
      const std::vector<Index>& needed = needles_by_pattern_[pattern];
      if (std::all_of(needed.begin() + 1, needed.end(), is_found)) candidates.push_back(pattern);
    }
  }
  std::sort(candidates.begin(), candidates.end());
}

}  // namespace sizediff

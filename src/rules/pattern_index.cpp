#include "rules/pattern_index.h"

#include <map>

namespace sizediff {

PatternIndex::PatternIndex(std::span<const Pattern* const> patterns) {
  std::vector<std::string> needles;
  std::map<std::string, Index> known;
  for (Index position = 0; position < patterns.size(); ++position) {
    std::vector<std::string>& own = other_needles_.emplace_back(patterns[position]->identifiers());
    std::erase_if(own, [](const std::string& run) { return run.size() < NeedleSet::kShortest; });
    if (own.empty()) {
      without_needle_.push_back(position);
      continue;
    }
    const auto [entry, is_new] = known.emplace(own.front(), static_cast<Index>(needles.size()));
    if (is_new) needles.push_back(own.front());
    own.erase(own.begin());
    patterns_by_needle_.resize(needles.size());
    patterns_by_needle_[entry->second].push_back(position);
  }
  needles_ = NeedleSet(std::move(needles));
}

void PatternIndex::find_candidates(std::string_view name, std::vector<Index>& candidates) const {
  thread_local std::vector<Index> found;
  found.clear();
  candidates = without_needle_;
  const auto occurs = [&](const std::string& run) { return name.find(run) != name.npos; };
  needles_.search(name, [&](Index needle, std::size_t) {
    if (std::find(found.begin(), found.end(), needle) != found.end()) return;
    found.push_back(needle);
    for (const Index pattern : patterns_by_needle_[needle]) {
      const std::vector<std::string>& others = other_needles_[pattern];
      if (std::all_of(others.begin(), others.end(), occurs)) candidates.push_back(pattern);
    }
  });
  std::sort(candidates.begin(), candidates.end());
}

}  // namespace sizediff

#include "rules/pattern_index.h"

namespace sizediff {

PatternIndex::PatternIndex(std::span<const Pattern* const> patterns) {
  std::vector<std::string> needles;
  for (Index position = 0; position < patterns.size(); ++position) {
    std::string needle = patterns[position]->identifier();
    if (needle.size() < NeedleSet::kShortest) {
      without_needle_.push_back(position);
      continue;
    }
    const auto known = static_cast<std::size_t>(std::find(needles.begin(), needles.end(), needle) -
                                                needles.begin());
    if (known == needles.size()) {
      needles.push_back(std::move(needle));
      patterns_by_needle_.emplace_back();
    }
    patterns_by_needle_[known].push_back(position);
  }
  needles_ = NeedleSet(std::move(needles));
}

void PatternIndex::find_candidates(std::string_view name, std::vector<Index>& candidates) const {
  candidates = without_needle_;
  needles_.search(name, [&](Index needle, std::size_t) {
    const std::vector<Index>& patterns = patterns_by_needle_[needle];
    if (std::find(candidates.begin(), candidates.end(), patterns[0]) != candidates.end()) return;
    candidates.insert(candidates.end(), patterns.begin(), patterns.end());
  });
  std::sort(candidates.begin(), candidates.end());
}

}  // namespace sizediff

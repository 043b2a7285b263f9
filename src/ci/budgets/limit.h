// Holding a build to a limit on size or on growth.
#pragma once

#include "ci/budgets/group.h"

namespace sizediff {

// A result for each region that the budget names, or one for its group; none for a limit on growth
// where there is one build. Throws Error if the budget matches nothing.
Verdicts check_limit(const Budget& budget, const BudgetedBuilds& given, GroupFinder& finder);

// Size is of the new build alone, whatever the old one lacks. The comparison serves where the name
// is the old build's only, as that of an archive which was renamed.
BudgetedBuilds builds_for(const Budget& budget, const BudgetedBuilds& builds, GroupFinder& finder);

// `capacity` is what a percentage of size is of.
BudgetResult judge_size(const Budget& budget, const std::string& subject, const GroupSize& size,
                        std::int64_t capacity, bool is_relabelled);

// A breach for each region that holds more than its length, and for a link that failed.
std::vector<BudgetResult> check_overflows(const BudgetedBuilds& given, GroupFinder& finder);

}  // namespace sizediff

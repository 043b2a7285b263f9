// Holding a build to a limit on size or on growth.
#pragma once

#include "ci/budgets/group.h"

namespace sizediff {

// A result for each region that the budget names, or one for its group; none for a limit on growth
// where there is one build. Throws Error if the budget matches nothing.
Verdicts check_limit(const Budget& budget, const BudgetedBuilds& given, GroupFinder& finder);

// A breach for each region that holds more than its length, and for a link that failed.
std::vector<BudgetResult> check_overflows(const BudgetedBuilds& given, GroupFinder& finder);

}  // namespace sizediff

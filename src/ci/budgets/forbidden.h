// Looking for what must stay out of a build.
#pragma once

#include "ci/budgets/group.h"

namespace sizediff {

Verdicts check_forbidden(const Budget& budget, const BudgetedBuilds& builds, GroupFinder& finder);

}  // namespace sizediff

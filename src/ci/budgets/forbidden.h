// Looking for what must stay out of a build.
#pragma once

#include "ci/budgets/group.h"

namespace sizediff {

BudgetResult check_forbidden(const Budget& budget, const BudgetedBuilds& builds);

// A warning where the build lacks the detail in which the thing would show; otherwise empty.
std::string blind_spot(const Budget& budget, const Ledger& ledger);

}  // namespace sizediff

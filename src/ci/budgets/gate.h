// Holding a report's builds to their budgets.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci/budgets/group.h"

namespace sizediff {

struct Gate {
  std::vector<Budget> budgets;
  // The reason for which growth over a limit passes.
  std::optional<std::string> accepted;
};

// Adds to the report a result for each budget, the breaches first. Budgets are of whole builds,
// whatever the report's filters. Throws Error for a damaged input, for a budget that matches
// nothing or forbids what cannot exist, and for one that the files cannot decide; beside a breach,
// that last is a warning.
void apply_gate(const Gate& gate, const BudgetedBuilds& builds, const Rules& rules, Report& report);

}  // namespace sizediff

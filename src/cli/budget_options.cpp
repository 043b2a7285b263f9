#include "cli/budget_options.h"

#include "base/fail.h"

namespace sizediff {

void add_budget_options(CommandLine& line, BudgetOptions& options, bool compares) {
  line.heading("Budgets, whose breach is exit status 1");
  line.repeated_option("--budget", "FILE", "Limits on size and growth, and what must stay out",
                       [&](const std::string& path) { options.files.push_back(path); });
  if (compares) {
    line.repeated_option("--max-growth", "SIZE", "A limit on growth: 4096, 4KiB, 1 MB or 2%",
                         [&](const std::string& size) { options.max_growths.push_back(size); });
  }
  line.option("--accept", "REASON", "Lets growth pass, for this reason; limits on size still hold",
              options.accepted);
}

Gate gate_of(const BudgetOptions& options, std::optional<Measure> measure) {
  if (options.accepted && options.accepted->find_first_not_of(" \t\r\n") == std::string::npos) {
    fail("--accept needs a reason.");
  }
  Gate gate = {.accepted = options.accepted};
  for (const std::string& size : options.max_growths) {
    gate.budgets.push_back(growth_budget(size, measure));
  }
  for (const std::string& path : options.files) {
    const std::vector<Budget> budgets = read_budget_file(path);
    gate.budgets.insert(gate.budgets.end(), budgets.begin(), budgets.end());
  }
  return gate;
}

}  // namespace sizediff

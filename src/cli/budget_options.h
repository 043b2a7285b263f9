// --budget, --max-growth and --accept.
#pragma once

#include "ci/budgets/gate.h"
#include "cli/command_line.h"

namespace sizediff {

struct BudgetOptions {
  std::vector<std::string> files;
  std::vector<std::string> max_growths;
  std::optional<std::string> accepted;
};

// Only a command that `compares` two builds has --max-growth.
void add_budget_options(CommandLine& line, BudgetOptions& options, bool compares);

// Reads the files. --max-growth is of `measure`. Throws Error.
Gate gate_of(const BudgetOptions& options, std::optional<Measure> measure);

}  // namespace sizediff

// Limits on a build's size and growth, and things that must stay out of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ci/budgets/amount.h"
#include "report/filter.h"
#include "report/report.h"

namespace sizediff {

struct Budget {
  BudgetResult::Kind kind = BudgetResult::Kind::Size;
  // The bytes that have all of these labels; with none, the whole build.
  std::vector<Filter> group;
  // Where absent: for a region alone, what the linker counts as used; for a package's whole files,
  // `file`; otherwise `load`.
  std::optional<Measure> measure;
  Amount limit;
  // What messages call it: "budget.yaml:3" or "--max-growth".
  std::string origin;

  bool is_of_region() const {
    return !measure && group.size() == 1 && group[0].dimension == Dimension::Region;
  }
};

// docs/budgets.md has the schema. Throws Error, with the file and the line, for anything outside
// it.
std::vector<Budget> read_budget_file(const std::string& path);

// From --max-growth. Throws Error.
Budget growth_budget(const std::string& size, std::optional<Measure> measure);

}  // namespace sizediff

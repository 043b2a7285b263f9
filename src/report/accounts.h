// A report explains a change several times over: in its measure, in `ram` and in each region. This
// chooses the lists of findings that a reader is shown, so that none repeats another.
#pragma once

#include <string_view>
#include <vector>

#include "report/report.h"

namespace sizediff {

// Why one measure or region changed.
struct Account {
  std::string_view subject;
  const std::vector<Finding>* findings = nullptr;
  bool is_region = false;
};

struct Accounts {
  // Of the regions that overflow, break a budget, or grow while nearly full. The report leads with
  // these, the worst first.
  std::vector<Account> trouble;
  // Of `ram` and the report's measure, and of regions with moves that those do not show.
  std::vector<Account> others;
  // Of the remaining regions, where they differ from all of the above.
  std::vector<Account> spare;

  // Whether the findings behind a breach are those of a region in trouble.
  bool explain(const BudgetResult& budget) const;
};

// The result points into `report`.
Accounts accounts_of(const Report& report);

}  // namespace sizediff

#include "ci/gate.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/glob.h"
#include "base/prose.h"
#include "base/stage_timer.h"
#include "ci/budget_forbidden.h"
#include "ci/budget_limit.h"
#include "rules/loaded_rules.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;
using Status = BudgetResult::Status;

// What is forbidden is meant to match nothing, so a misspelt dtype would pass for ever.
void require_known_dtype(const Budget& budget, const Rules& rules) {
  for (const Filter& filter : budget.group) {
    if (filter.dimension != Dimension::Dtype) continue;
    const std::vector<std::string> known = known_dtypes(rules);
    const auto matches = [&](const std::string& dtype) { return glob_matches(filter.glob, dtype); };
    if (std::none_of(known.begin(), known.end(), matches)) {
      fail("{}: no runtime has a dtype '{}'. Dtypes have names such as float64, int8 and q4_0.",
           budget.origin, filter.glob);
    }
  }
}

void add_forbidden(const Budget& budget, const BudgetedBuilds& builds, const Rules& rules,
                   Report& report) {
  report.budgets.push_back(check_forbidden(budget, builds));
  if (report.budgets.back().status != Status::Met) return;
  require_known_dtype(budget, rules);
  const std::string warning = blind_spot(budget, builds.new_build);
  if (!warning.empty()) report.warnings.push_back(warning);
}

// A build that does not fit is within no budget.
void add_overflows(const BudgetedBuilds& builds, Report& report) {
  for (BudgetResult& overflow : check_overflows(builds)) {
    const auto says_so = [&](const BudgetResult& it) {
      return it.subject == overflow.subject && it.kind == Kind::Size &&
             it.status == Status::Exceeded;
    };
    if (std::none_of(report.budgets.begin(), report.budgets.end(), says_so)) {
      report.budgets.push_back(std::move(overflow));
    }
  }
}

int urgency(const BudgetResult& result) {
  return result.status == Status::Exceeded ? 2 : result.status == Status::Accepted ? 1 : 0;
}

}  // namespace

void apply_gate(const Gate& gate, const BudgetedBuilds& builds, const Rules& rules,
                Report& report) {
  report.accepted = gate.accepted;
  if (gate.budgets.empty()) return;
  const StageTimer timer("budgets");
  std::int64_t unchecked = 0;
  for (const Budget& budget : gate.budgets) {
    if (budget.kind == Kind::Forbidden) {
      add_forbidden(budget, builds, rules, report);
      continue;
    }
    const std::vector<BudgetResult> results = check_limit(budget, builds);
    report.budgets.insert(report.budgets.end(), results.begin(), results.end());
    if (results.empty()) ++unchecked;
  }
  add_overflows(builds, report);
  if (unchecked > 0) {
    report.warnings.push_back(
        fmt::format("With no old build, {} not checked.",
                    counted(unchecked, "limit on growth is", "limits on growth are")));
  }
  for (BudgetResult& result : report.budgets) {
    if (gate.accepted && result.kind == Kind::Growth && result.status == Status::Exceeded) {
      result.status = Status::Accepted;
    }
  }
  std::stable_sort(
      report.budgets.begin(), report.budgets.end(),
      [](const BudgetResult& a, const BudgetResult& b) { return urgency(a) > urgency(b); });
}

}  // namespace sizediff

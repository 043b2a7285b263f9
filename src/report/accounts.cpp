#include "report/accounts.h"

#include <algorithm>
#include <cstdlib>

#include "report/regions.h"

namespace sizediff {
namespace {

using Findings = std::vector<Finding>;

// A region has the gaps between its sections, which a measure has not.
constexpr std::int64_t kAlignmentGaps = 64;
constexpr double kNearlyFull = 0.9;

std::int64_t delta_of(const Findings& findings, FindingKind kind) {
  const auto found = std::find_if(findings.begin(), findings.end(),
                                  [&](const Finding& finding) { return finding.kind == kind; });
  return found == findings.end() ? 0 : found->delta;
}

bool says_the_same(const Findings& a, const Findings& b) {
  const auto is_in = [](const Findings& others) {
    return [&](const Finding& finding) {
      const std::int64_t difference = finding.delta - delta_of(others, finding.kind);
      return std::abs(difference) <= (finding.kind == FindingKind::Layout ? kAlignmentGaps : 0);
    };
  };
  return std::all_of(a.begin(), a.end(), is_in(b)) && std::all_of(b.begin(), b.end(), is_in(a));
}

bool is_behind(const Findings& findings, const BudgetResult& budget) {
  const auto same = [](const Finding& a, const Finding& b) {
    return a.delta == b.delta && a.summary == b.summary;
  };
  return budget.status != BudgetResult::Status::Met &&
         std::equal(findings.begin(), findings.end(), budget.findings.begin(),
                    budget.findings.end(), same);
}

// Above zero for a region in trouble.
int urgency_of(const RegionFindings& explained, const Report& report) {
  const Region* region = find_region(report.new_build, explained.region);
  if (region == nullptr) return 0;
  if (excess_of(*region) != 0) return 3;
  const auto breaks = [&](const BudgetResult& budget) {
    return budget.subject == "region " + region->name && is_behind(explained.findings, budget);
  };
  if (std::any_of(report.budgets.begin(), report.budgets.end(), breaks)) return 2;
  const bool nearly_full =
      static_cast<double>(region->used) >= kNearlyFull * static_cast<double>(region->length);
  // A filter asks about something else.
  return nearly_full && delta_of(explained.findings) > 0 && report.filters.empty() ? 1 : 0;
}

template <typename Is>
bool has_account(const Accounts& accounts, const Is& is) {
  const auto fits = [&](const Account& account) { return is(*account.findings); };
  return std::any_of(accounts.trouble.begin(), accounts.trouble.end(), fits) ||
         std::any_of(accounts.others.begin(), accounts.others.end(), fits);
}

}  // namespace

bool Accounts::explain(const BudgetResult& budget) const {
  return std::any_of(trouble.begin(), trouble.end(),
                     [&](const Account& account) { return is_behind(*account.findings, budget); });
}

Accounts accounts_of(const Report& report) {
  std::vector<std::pair<int, const RegionFindings*>> regions;
  for (const RegionFindings& region : report.region_findings) {
    if (!region.findings.empty()) regions.emplace_back(urgency_of(region, report), &region);
  }
  std::stable_sort(regions.begin(), regions.end(), [](const auto& a, const auto& b) {
    return std::pair(a.first, delta_of(a.second->findings)) >
           std::pair(b.first, delta_of(b.second->findings));
  });

  Accounts accounts;
  for (const auto& [urgency, region] : regions) {
    if (urgency > 0) accounts.trouble.push_back({region->region, &region->findings, true});
  }
  const auto is_told = [&](const Findings& findings) {
    return has_account(accounts, [&](const Findings& it) { return says_the_same(it, findings); });
  };
  for (const Account& account : {Account{name_of(Measure::Ram), &report.ram_findings},
                                 Account{name_of(report.measure), &report.findings}}) {
    if (!account.findings->empty() && !is_told(*account.findings)) {
      accounts.others.push_back(account);
    }
  }
  for (const auto& [urgency, region] : regions) {
    if (urgency > 0 || !report.filters.empty() || is_told(region->findings)) continue;
    const std::int64_t moved = std::abs(delta_of(region->findings, FindingKind::Moved));
    const bool is_news = moved != 0 && !has_account(accounts, [&](const Findings& it) {
                           return std::abs(delta_of(it, FindingKind::Moved)) == moved;
                         });
    (is_news ? accounts.others : accounts.spare)
        .push_back({region->region, &region->findings, true});
  }
  return accounts;
}

}  // namespace sizediff

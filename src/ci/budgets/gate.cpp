#include "ci/budgets/gate.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/glob.h"
#include "base/prose.h"
#include "base/stage_timer.h"
#include "ci/budgets/forbidden.h"
#include "ci/budgets/limit.h"
#include "rules/loaded_rules.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;
using Status = BudgetResult::Status;

bool matches_any(const Filter& filter, const std::vector<std::string>& labels) {
  const auto matches = [&](const std::string& label) { return glob_matches(filter.glob, label); };
  return filter.glob == kNoneLabel || std::any_of(labels.begin(), labels.end(), matches);
}

void require_known_region(const Budget& budget, const Filter& filter, const Ledger& ledger) {
  std::vector<std::string> names;
  names.reserve(ledger.provenance.regions.size());
  for (const Region& region : ledger.provenance.regions) names.push_back(region.name);
  if (matches_any(filter, names)) return;
  fail("{}: there is no region '{}'. {}.", budget.origin, filter.glob,
       names.empty() ? "The build has no regions: they come from its map, or from --region"
                     : "The regions are " + listed(names, names.size()));
}

void require_known_group(const Budget& budget, const Filter& filter, const Rules& rules) {
  std::vector<std::string> names;
  const auto add = [&](const RuleFile& file) {
    names.reserve(names.size() + file.groups.size());
    for (const GroupRule& rule : file.groups) names.push_back(rule.group);
  };
  for (const RuleFile& file : rules.parsed->users) add(file);
  for (const BuiltInRules& file : rules.parsed->built_in) add(file.head());
  if (matches_any(filter, names)) return;
  fail("{}: there is no group '{}'. Groups come from the files that --rules names.", budget.origin,
       filter.glob);
}

// What is forbidden is meant to match nothing, so a misspelt label would pass for ever.
void require_known_labels(const Budget& budget, const Ledger& ledger, const Rules& rules) {
  for (const Filter& filter : budget.group) {
    if (filter.dimension == Dimension::Region) require_known_region(budget, filter, ledger);
    // A snapshot may have the groups of rules that are not at hand.
    if (filter.dimension == Dimension::Group && ledger.rules_version == rules.version) {
      require_known_group(budget, filter, rules);
    }
    if (filter.dimension == Dimension::Dtype && !matches_any(filter, known_dtypes(rules))) {
      fail("{}: no runtime has a dtype '{}'. Dtypes have names such as float64, int8 and q4_0.",
           budget.origin, filter.glob);
    }
  }
}

void add_forbidden(const Budget& budget, const BudgetedBuilds& builds, const Rules& rules,
                   Report& report) {
  report.budgets.push_back(check_forbidden(budget, builds));
  if (report.budgets.back().status != Status::Met) return;
  const BudgetedBuilds alone = builds.alone();
  require_known_labels(budget, alone.new_build, rules);
  const std::string warning = blind_spot(budget, alone.new_build);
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

std::optional<Detail> detail_needed(const Gate& gate, const Detail& compared, const Detail& own) {
  const auto needs_all = [&](const Budget& budget) {
    // A map's totals are not always its file's.
    return budget.kind != Kind::Growth && (!budget.group.empty() || !compared.contents);
  };
  if (std::any_of(gate.budgets.begin(), gate.budgets.end(), needs_all)) return own;
  // A region that overflows breaks any budget, and regions come from the map.
  if (gate.budgets.empty() || !own.map || compared.map) return std::nullopt;
  return poorer_of(own, {.debug_info = false, .code = false});
}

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

#include "ci/budgets/gate.h"

#include <fmt/ranges.h>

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

void require_known_dtypes(const Budget& budget, const Filter& filter, const Rules& rules) {
  const std::vector<std::string> known = known_dtypes(rules);
  for (std::size_t start = 0, end = 0; start < filter.glob.size(); start = end + 1) {
    end = std::min(filter.glob.find('+', start), filter.glob.size());
    const Filter part = {filter.dimension, filter.glob.substr(start, end - start)};
    if (matches_any(part, known)) continue;
    fail("{}: no runtime has a dtype '{}'. Dtypes have names such as float64, int8 and q4_0.",
         budget.origin, part.glob);
  }
}

// What is forbidden is meant to match nothing, so a misspelt label would pass for ever.
void require_known_labels(const Budget& budget, const Ledger& ledger, const Rules& rules) {
  for (const Filter& filter : budget.group) {
    // A snapshot may have the groups of rules that are not at hand.
    if (filter.dimension == Dimension::Group && ledger.rules_version == rules.version) {
      require_known_group(budget, filter, rules);
    }
    if (filter.dimension == Dimension::Dtype || filter.dimension == Dimension::Instantiation) {
      require_known_dtypes(budget, filter, rules);
    }
  }
}

// Empty for a warning that is not about damage.
std::string_view remedy_for(WarningKind kind) {
  switch (kind) {
    case WarningKind::MapDamaged:
      return "Link again, and pass the whole map as the linker wrote it.";
    case WarningKind::UnwindDamaged:
      return "Link again, and pass the file as the linker wrote it.";
    case WarningKind::DebugInfoDamaged:
      return "Link again, or leave the debug info unread with --quick.";
    case WarningKind::MembersUnread:
      return "Pass a program that is linked with it, or build it without -flto.";
    default:
      return {};
  }
}

// What is missing from a damaged file may be just what grew.
void require_undamaged(const Ledger& ledger) {
  for (const auto& [text, kind] : ledger.provenance.warnings) {
    const std::string_view remedy = remedy_for(kind);
    if (remedy.empty()) continue;
    const std::string& path = ledger.provenance.path;
    fail("{}{}\nNo budget can pass on such an input. {}", text.starts_with(path) ? "" : path + ": ",
         printable(text), remedy);
  }
}

// A build that does not fit is within no budget.
void add_overflows(const BudgetedBuilds& builds, GroupFinder& finder, Report& report) {
  for (BudgetResult& overflow : check_overflows(builds, finder)) {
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
  if (builds.comparison != nullptr) require_undamaged(builds.comparison->old_build);
  require_undamaged(builds.new_build);
  if (builds.fuller != nullptr) require_undamaged(*builds.fuller);

  GroupFinder finder(gate.budgets, rules);
  std::vector<std::string> unproven;
  std::int64_t unchecked = 0;
  for (const Budget& budget : gate.budgets) {
    const bool forbidden = budget.kind == Kind::Forbidden;
    const auto [results, doubts] =
        forbidden ? check_forbidden(budget, builds, finder) : check_limit(budget, builds, finder);
    if (forbidden && (results.empty() || results[0].status == Status::Met)) {
      require_known_labels(budget, builds.alone().new_build, rules);
    }
    report.budgets.insert(report.budgets.end(), results.begin(), results.end());
    report.warnings.insert(report.warnings.end(), doubts.begin(), doubts.end());
    if (budget.kind != Kind::Growth || !gate.accepted) {
      for (const std::string& doubt : doubts) unproven.push_back(printable(doubt));
    }
    if (budget.kind == Kind::Growth && builds.comparison == nullptr) ++unchecked;
  }
  add_overflows(builds, finder, report);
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
  // A breach fails the gate anyway, and its report is worth more.
  if (!unproven.empty() &&
      (report.budgets.empty() || report.budgets[0].status != Status::Exceeded)) {
    fail("{}", fmt::join(unproven, "\n"));
  }
}

}  // namespace sizediff

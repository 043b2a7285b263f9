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
void refuse_damage(const Ledger& ledger) {
  for (const auto& [text, kind] : ledger.provenance.warnings) {
    const std::string_view remedy = remedy_for(kind);
    if (remedy.empty()) continue;
    const std::string& path = ledger.provenance.path;
    fail("{}{}\nNo budget can pass on such an input. {}", text.starts_with(path) ? "" : path + ": ",
         printable(text), remedy);
  }
}

// A build that does not fit is within no budget.
void add_overflows(std::vector<BudgetResult> overflows, Report& report) {
  for (BudgetResult& overflow : overflows) {
    const auto says_so = [&](const BudgetResult& it) {
      return it.subject == overflow.subject && it.kind == Kind::Size &&
             it.status == Status::Exceeded && it.actual == overflow.actual;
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

void require_undamaged(const BudgetedBuilds& builds) {
  if (builds.comparison != nullptr) refuse_damage(builds.comparison->old_build);
  refuse_damage(builds.new_build);
  if (builds.fuller != nullptr) refuse_damage(*builds.fuller);
}

void apply_gate(const Gate& gate, const BudgetedBuilds& builds, const Rules& rules,
                Report& report) {
  report.accepted = gate.accepted;
  if (gate.budgets.empty()) return;
  const StageTimer timer("budgets");
  require_undamaged(builds);

  GroupFinder finder(gate.budgets, rules);
  std::vector<Verdicts> verdicts;
  for (const Budget& budget : gate.budgets) {
    if (filter_in(budget, Dimension::Path) != nullptr) {
      fail("{}: `path` is for the files of a package or a folder, and {} is neither.",
           budget.origin, builds.new_build.provenance.path);
    }
    const bool forbidden = budget.kind == Kind::Forbidden;
    verdicts.push_back(forbidden ? check_forbidden(budget, builds, finder)
                                 : check_limit(budget, builds, finder));
    const std::vector<BudgetResult>& results = verdicts.back().results;
    if (forbidden && (results.empty() || results[0].status == Status::Met)) {
      require_known_labels(budget, builds.alone().new_build, rules);
    }
  }
  conclude_gate(gate, verdicts, check_overflows(builds, finder), builds.comparison != nullptr,
                report);
}

void conclude_gate(const Gate& gate, std::span<const Verdicts> verdicts,
                   std::vector<BudgetResult> overflows, bool compares, Report& report) {
  report.accepted = gate.accepted;
  std::vector<std::string> unproven;
  std::int64_t unchecked = 0;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const auto& [results, doubts] = verdicts[i];
    const bool growth = gate.budgets[i].kind == Kind::Growth;
    report.budgets.insert(report.budgets.end(), results.begin(), results.end());
    report.warnings.insert(report.warnings.end(), doubts.begin(), doubts.end());
    if (!growth || !gate.accepted) {
      for (const std::string& doubt : doubts) unproven.push_back(printable(doubt));
    }
    if (growth && !compares) ++unchecked;
  }
  add_overflows(std::move(overflows), report);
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

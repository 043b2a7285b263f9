#include "report/text/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/file_name.h"
#include "base/prose.h"
#include "explain/diagnoses/diagnoses.h"
#include "explain/wording.h"
#include "report/accounts.h"
#include "report/gpu.h"
#include "report/models.h"
#include "report/package/shown_files.h"
#include "report/plan_wording.h"
#include "report/regions.h"
#include "report/text/findings.h"
#include "report/text/package_text.h"
#include "report/text/savings.h"
#include "report/text/table.h"
#include "report/text/totals.h"

namespace sizediff {
namespace {

constexpr std::size_t kScreenLines = 40;
// Findings give way to a table of the first length, and the table itself down to the second.
constexpr std::size_t kShortTable = 8;
constexpr std::size_t kShortestTable = 5;
constexpr std::size_t kWidestProse = 110;
constexpr std::size_t kFindingsPerBudget = 3;
// For findings beside those in the report's measure.
constexpr std::size_t kLinesForTrouble = 10;
constexpr std::size_t kLinesForOthers = 6;
constexpr std::size_t kCausesOfPackage = 2;
constexpr std::size_t kTableOfPackage = 16;

std::string overflows(const Report& report, const Terminal& terminal) {
  std::string text;
  for (const Region& region : report.new_build.regions) {
    const std::int64_t excess = excess_of(region);
    if (excess == 0) continue;
    text += paragraph(fmt::format("{} is over by {}", region.name, counted(excess, "byte")),
                      terminal, Ink::Alarm);
  }
  return text;
}

std::string breaches(const Report& report, const Accounts& accounts, const Terminal& terminal) {
  std::string text;
  for (const BudgetResult& budget : report.budgets) {
    if (budget.status == BudgetResult::Status::Met) continue;
    const bool accepted = budget.status == BudgetResult::Status::Accepted;
    text += paragraph((accepted ? "Over budget, accepted: " : "Over budget: ") + budget.summary,
                      terminal, accepted ? Ink::Strong : Ink::Alarm);
    if (accounts.explain(budget)) continue;
    // In brief, as the whole build's findings follow.
    std::vector<Finding> behind = budget.findings;
    behind.resize(std::min(behind.size(), kFindingsPerBudget));
    for (Finding& finding : behind) {
      finding = {finding.kind, finding.delta,
                 opening_of(in_one_line(finding), terminal.width * 5 / 6)};
    }
    text += finding_lines(behind, terminal);
  }
  if (report.accepted) text += paragraph("Growth is accepted: " + *report.accepted, terminal);
  return text;
}

std::string budgets_met(const Report& report, const Terminal& terminal) {
  std::vector<std::string> met;
  for (const BudgetResult& budget : report.budgets) {
    if (budget.status == BudgetResult::Status::Met) met.push_back(budget.summary);
  }
  if (met.empty()) return "";
  const auto count = static_cast<std::int64_t>(met.size());
  return paragraph(count == 1 ? "Within budget: " + met[0]
                              : fmt::format("{} are met.", counted(count, "budget")),
                   terminal, Ink::Saving);
}

// "x86-64, ExecuTorch, GNU ld maps", with "a -> b" where the builds differ.
std::string description(const Report& report, const Terminal& terminal) {
  const BuildSummary& after = report.new_build;
  const BuildSummary& before = report.old_build ? *report.old_build : after;
  const auto change = [](const std::string& a, const std::string& b) {
    return a.empty() || a == b ? b : b.empty() ? a : fmt::format("{} -> {}", a, b);
  };
  std::vector<std::string> facts = {change(before.processor, after.processor)};
  for (const BuildSummary* build : {&after, &before}) {
    for (const std::string& runtime : build->runtimes) {
      if (std::find(facts.begin(), facts.end(), runtime) == facts.end()) facts.push_back(runtime);
    }
  }
  facts.push_back(change(before.linker, after.linker));
  if (before.map && after.map && !facts.back().empty()) {
    facts.back() += report.old_build ? " maps" : " map";
  }
  std::erase(facts, "");
  std::string line = fmt::format("{}", fmt::join(facts, ", "));
  if (report.is_plan && !report.savings->models.empty()) {
    const std::vector<std::string>& models = report.savings->models;
    line += fmt::format(". Model{}: {}", models.size() == 1 ? "" : "s", listed(models));
  }
  std::string text = paragraph(line, terminal, Ink::Faint);
  if (!report.is_plan) text += paragraph(gpu_line(report), terminal, Ink::Faint);
  if (report.old_build || report.is_plan) return text;
  for (const std::string& model : model_lines(after.models)) {
    text += paragraph(model, terminal, Ink::Plain);
  }
  return text;
}

std::string scope(const Report& report, const Terminal& terminal) {
  if (report.filters.empty()) return "";
  const std::string change = report.old_build ? ": " + with_sign(report.delta) + " bytes" : "";
  return paragraph(fmt::format("Only {}{}", fmt::join(report.filters, ", "), change), terminal,
                   Ink::Strong);
}

std::string no_findings(const Report& report, const Terminal& terminal) {
  if (!report.old_build || !report.findings.empty()) return "";
  const std::string_view measure = name_of(report.measure);
  const bool rows_differ = std::any_of(report.rows.begin(), report.rows.end(),
                                       [](const Row& row) { return row.old_size != row.new_size; });
  std::string text = fmt::format("No change in {}{}.", measure,
                                 rows_differ ? " overall: what differs below cancels out" : "");
  if (report.measure == Measure::Load && report.ram_findings.empty() &&
      report.old_build->total(Measure::Ram) != report.new_build.total(Measure::Ram)) {
    text += " For the change in ram, add --measure ram.";
  }
  return paragraph(text, terminal, Ink::Strong);
}

std::string findings(const Account& account, std::string_view subject, const Terminal& terminal,
                     std::size_t most_lines, std::string_view hint = {}) {
  const std::int64_t delta = delta_of(*account.findings);
  const std::string title =
      delta != 0          ? fmt::format("Why {} {}{}", subject, delta > 0 ? "grew" : "shrank", hint)
      : account.is_region ? fmt::format("Changes in {} that cancel out", subject)
                          : "Changes that cancel out";
  return paragraph(title, terminal, Ink::Strong) +
         finding_lines(*account.findings, terminal, most_lines);
}

std::string causes(const Report& report, const Terminal& terminal, std::size_t most = kAnyLength) {
  std::string text;
  for (const Diagnosis& diagnosis :
       std::span(report.diagnoses).first(std::min(most, report.diagnoses.size()))) {
    if (diagnosis.kind == "page-rounding" && is_about_memory(report)) continue;
    if (is_among_savings(diagnosis, report)) continue;
    text += paragraph(summary_with_basis(diagnosis) + " " + advice_with_saving(diagnosis), terminal,
                      Ink::Plain, 4, "  - ");
    // Its evidence is the answer: the steps from the size on disk to what counts.
    if (diagnosis.kind != "archive-overhead") continue;
    Grid steps;
    for (const Evidence& step : diagnosis.evidence) {
      steps.push_back({{"      " + step.text}, {with_commas(step.bytes.value_or(0))}});
    }
    text += aligned(steps, terminal);
  }
  if (most < report.diagnoses.size()) {
    text += paragraph(fmt::format("--top 0 gives {} more.", report.diagnoses.size() - most),
                      terminal, Ink::Faint, 2);
  }
  return text.empty() ? "" : paragraph("Likely causes", terminal, Ink::Strong) + text;
}

std::string renames(const Report& report, const Terminal& terminal) {
  const auto& by = report.by;
  if (std::count(by.begin(), by.end(), Dimension::Archive) == 0 &&
      std::count(by.begin(), by.end(), Dimension::Object) == 0) {
    return "";
  }
  std::vector<std::string> changes;
  changes.reserve(report.renamed_archives.size());
  for (const Rename& rename : report.renamed_archives) {
    changes.push_back(
        fmt::format("{} was {}", file_name_of(rename.new_label), file_name_of(rename.old_label)));
  }
  return changes.empty() ? "" : paragraph(listed(changes) + ".", terminal, Ink::Faint);
}

// Each file has findings of its own, which take the place of the whole's.
std::string with_package(std::string text, const Report& report, const Terminal& terminal,
                         const Terminal& prose, std::optional<std::size_t> top) {
  const std::string likely_causes = causes(report, prose, top ? kAnyLength : kCausesOfPackage);
  const std::string table =
      is_by_file(report) ? "" : text_table(report, terminal, top, kTableOfPackage);
  const std::string savings = report.savings ? top_of_plan(*report.savings, prose) : "";
  const std::size_t taken =
      lines_in(savings) + lines_in(text) + lines_in(likely_causes) + lines_in(table) + 2;
  add_section(text,
              package_text(report, terminal, prose, top, std::max(kScreenLines, taken) - taken));
  add_section(text, likely_causes);
  add_section(text, table);
  add_section(text, savings);
  return text;
}

}  // namespace

std::string render_text(const Report& report, const Terminal& terminal,
                        std::optional<std::size_t> top) {
  const Terminal prose = {std::min(terminal.width, kWidestProse), terminal.colour};
  std::string text;
  const auto add = [&](const std::string& section) { add_section(text, section); };
  if (report.is_plan) {
    add(overflows(report, prose) + description(report, prose));
    add(plan_lines(*report.savings, prose, top));
    add(paragraph(targets_note(report, report.measure), prose, Ink::Faint));
    return text;
  }
  const Accounts accounts = accounts_of(report);
  add(overflows(report, prose) + breaches(report, accounts, prose));
  for (const Account& account : accounts.trouble) {
    add(findings(account, account.subject, prose, top ? kAnyLength : kLinesForTrouble));
  }
  add(description(report, prose));
  add(regions_table(report, terminal));
  add(totals_table(report, terminal) + budgets_met(report, prose));
  add(scope(report, prose));
  if (!report.files.empty()) return with_package(std::move(text), report, terminal, prose, top);
  const Account* own = nullptr;
  for (const Account& account : accounts.others) {
    if (account.findings == &report.findings) {
      own = &account;
      continue;
    }
    add(findings(account, account.subject, prose, top ? kAnyLength : kLinesForOthers,
                 account.is_region ? "" : " (--measure ram gives its table)"));
  }
  const auto lines_left = [&](std::size_t reserved) {
    return std::max(kScreenLines, lines_in(text) + reserved) - (lines_in(text) + reserved);
  };
  const std::string likely_causes = causes(report, prose);
  const std::string footnote = renames(report, prose);
  // Three blank lines and a title.
  const std::size_t below = lines_in(likely_causes) + kShortTable + lines_in(footnote) + 4;
  if (own != nullptr) {
    const bool is_alone = accounts.trouble.size() + accounts.others.size() == 1;
    add(findings(*own, is_alone && report.measure == Measure::Load ? "it" : own->subject, prose,
                 top ? kAnyLength : lines_left(below)));
  }
  add(no_findings(report, prose));
  add(likely_causes);

  const std::string savings = report.savings ? top_of_plan(*report.savings, prose) : "";
  const std::size_t after = lines_in(footnote) + 1 + (savings.empty() ? 0 : lines_in(savings) + 1);
  const std::string table =
      text_table(report, terminal, top,
                 std::max(savings.empty() ? kShortestTable : kShortTable, lines_left(after)));
  if (!table.empty()) add(table + footnote);
  add(savings);
  return text;
}

}  // namespace sizediff

#include "api/analysis.h"

#include "explain/diagnoses/diagnoses.h"

namespace sizediff {
namespace {

void report_on_one(const Request& request, Analysis& analysis) {
  ShownBuild shown =
      load_shown(request.new_build, request.linked_in, analysis.rules, request.quick);
  analysis.new_build = std::make_unique<LoadedBuild>(std::move(shown.build));
  const Ledger& ledger = analysis.new_build->ledger;
  analysis.report = make_report(ledger, request.view);
  analysis.report.diagnoses =
      diagnose(ledger, request.view.measure, shown.linked_in ? &*shown.linked_in : nullptr);
  apply_gate(request.gate, {ledger}, analysis.rules, analysis.report);
}

// A file that is compared as its map alone still has its sizes on disk.
void add_sizes_on_disk(const LoadedBuild& build, const Rules& rules, BuildSummary& summary) {
  const std::optional<Ledger> whole = ledger_set_aside(build, rules);
  if (!whole) return;
  for (const Measure measure : {Measure::File, Measure::Stripped}) {
    summary.totals[static_cast<std::size_t>(measure)] = total(*whole, measure);
  }
}

// What concerns the new build alone must not pass because the old one tells less.
std::optional<Ledger> fuller_for_gate(const Gate& gate, const std::optional<Detail>& own,
                                      const Analysis& analysis) {
  if (!own) return std::nullopt;
  const LoadedBuild& build = *analysis.new_build;
  const std::optional<Detail> needed = detail_needed(gate, build.ledger.provenance.detail, *own);
  if (!needed) return std::nullopt;
  return ledger_alone(build, analysis.rules, *needed);
}

void report_on_two(const BuildPaths& old_paths, const Request& request, Analysis& analysis) {
  LoadedPair pair = load_pair(old_paths, request.new_build, analysis.rules, request.quick);
  analysis.old_build = std::make_unique<LoadedBuild>(std::move(pair.old_build));
  analysis.new_build = std::make_unique<LoadedBuild>(std::move(pair.new_build));
  const Comparison& comparison =
      analysis.comparison.emplace(compare(analysis.old_build->ledger, analysis.new_build->ledger));
  analysis.report = make_report(comparison, request.view);
  add_sizes_on_disk(*analysis.old_build, analysis.rules, *analysis.report.old_build);
  add_sizes_on_disk(*analysis.new_build, analysis.rules, analysis.report.new_build);
  analysis.report.diagnoses = diagnose(comparison, request.view.measure);
  std::vector<std::string>& warnings = analysis.report.warnings;
  warnings.insert(warnings.begin(), pair.warnings.begin(), pair.warnings.end());

  const std::optional<Ledger> fuller = fuller_for_gate(request.gate, pair.new_detail, analysis);
  apply_gate(request.gate, {analysis.new_build->ledger, &comparison, fuller ? &*fuller : nullptr},
             analysis.rules, analysis.report);
}

}  // namespace

Analysis run_analysis(const Request& request) {
  Analysis analysis = {load_rules(request.rule_files)};
  if (request.old_build) {
    report_on_two(*request.old_build, request, analysis);
  } else {
    report_on_one(request, analysis);
  }
  return analysis;
}

}  // namespace sizediff

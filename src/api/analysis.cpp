#include "api/analysis.h"

#include <array>

#include "api/find_savings.h"
#include "api/package_analysis.h"
#include "base/fail.h"
#include "base/side_by_side.h"
#include "explain/diagnoses/diagnoses.h"
#include "explain/survey.h"
#include "report/models.h"

namespace sizediff {
namespace {

void report_on_one(const BuildInput& input, const Request& request, Analysis& analysis) {
  ShownBuild shown = load_shown(input, request.linked_in, analysis.rules, request.quick);
  analysis.new_build = std::make_unique<LoadedBuild>(std::move(shown.build));
  const Ledger& ledger = analysis.new_build->ledger;
  analysis.report = make_report(ledger, request.view);
  analysis.report.new_build.models = models_in(ledger, analysis.rules);
  const Survey survey(ledger, analysis.rules);
  analysis.report.is_plan = request.is_plan;
  if (request.is_plan) {
    analysis.report.rows = analysis.report.unlabelled = analysis.report.without_operator = {};
  } else {
    analysis.report.diagnoses =
        diagnose(survey, analysis.report.measure, shown.linked_in ? &*shown.linked_in : nullptr);
    apply_gate(request.gate, {ledger}, analysis.rules, analysis.report);
  }
  if (wants_savings(analysis.report)) add_savings(survey, request, analysis.rules, analysis.report);
}

void add_sizes_on_disk(const LoadedBuild& build, BuildSummary& summary) {
  const auto& [file, stripped] = build.sizes_on_disk;
  if (file) summary.totals[static_cast<std::size_t>(Measure::File)] = file;
  if (stripped) summary.totals[static_cast<std::size_t>(Measure::Stripped)] = stripped;
}

void report_on_two(const BuildInput& old_input, const BuildInput& new_input, const Request& request,
                   Analysis& analysis) {
  LoadedPair pair =
      load_pair(old_input, new_input, analysis.rules, request.quick, request.gate.budgets);
  analysis.old_build = std::make_unique<LoadedBuild>(std::move(pair.old_build));
  analysis.new_build = std::make_unique<LoadedBuild>(std::move(pair.new_build));
  const Comparison& comparison =
      analysis.comparison.emplace(compare(analysis.old_build->ledger, analysis.new_build->ledger));
  analysis.comparison->rules = analysis.rules;
  const Measure measure = in_fitting_measure(request.view, comparison.new_build).measure;
  std::vector<Diagnosis> diagnoses;
  side_by_side([&] { analysis.report = make_report(comparison, request.view); },
               [&] { diagnoses = diagnose(comparison, analysis.rules, measure); });
  analysis.report.old_build->models = models_in(analysis.old_build->ledger, analysis.rules);
  analysis.report.new_build.models = models_in(analysis.new_build->ledger, analysis.rules);
  add_sizes_on_disk(*analysis.old_build, *analysis.report.old_build);
  add_sizes_on_disk(*analysis.new_build, analysis.report.new_build);
  analysis.report.diagnoses = std::move(diagnoses);
  std::vector<std::string>& warnings = analysis.report.warnings;
  warnings.insert(warnings.begin(), pair.warnings.begin(), pair.warnings.end());

  const Ledger* fuller = pair.for_gate ? &*pair.for_gate : nullptr;
  apply_gate(request.gate, {analysis.new_build->ledger, &comparison, fuller}, analysis.rules,
             analysis.report);
  if (!wants_savings(analysis.report)) return;
  const bool is_fuller = fuller != nullptr && fuller->provenance.detail.code;
  add_savings(Survey(is_fuller ? *fuller : analysis.new_build->ledger, analysis.rules), request,
              analysis.rules, analysis.report);
}

}  // namespace

Analysis run_analysis(const Request& request) {
  Analysis analysis = {load_rules(request.rule_files)};
  const bool compares = request.old_build.has_value();
  if (compares && request.old_build->path == "-" && request.new_build.path == "-") {
    fail("only one of the two builds can come from standard input.");
  }
  std::array<BuildInput, 2> inputs;
  parallel_for(2, [&](std::size_t i, unsigned) {
    if (i == 1 || compares) inputs[i] = open_input(i == 1 ? request.new_build : *request.old_build);
  });
  if (inputs[0].is_package() || inputs[1].is_package()) {
    report_on_packages(request, compares ? inputs.data() : nullptr, inputs[1], analysis);
  } else if (compares) {
    report_on_two(inputs[0], inputs[1], request, analysis);
  } else {
    report_on_one(inputs[1], request, analysis);
  }
  return analysis;
}

}  // namespace sizediff

#include "cli/reporting.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/formats.h"
#include "base/stage_timer.h"
#include "cli/budget_options.h"
#include "cli/console.h"
#include "cli/input_watch.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/progress.h"

namespace sizediff {
namespace {

void add_measure_option(CommandLine& line, View& view) {
  line.option("--measure", "M",
              "load (default: what goes to flash), ram, file (default for a package), stripped "
              "(the file after strip), or a package's download",
              [&](const std::string& name) {
                view.measure = parse_measure(name);
                view.measure_is_given = true;
              });
}

void add_view_options(CommandLine& line, View& view) {
  line.repeated_option("--by", "DIM[,DIM...]",
                       fmt::format("Group by {}; default operator,dtype, or archive,object,symbol "
                                   "where there are no operators, or path for a package",
                                   fmt::join(kDimensionNames, ", ")),
                       [&](const std::string& names) { add_dimensions(view.by, names); });
  add_measure_option(line, view);
  line.repeated_option(
      "--filter", "DIM=GLOB", "Only the bytes with such a label; totals and budgets stay whole",
      [&](const std::string& text) { view.filters.push_back(parse_filter(text)); });
}

std::optional<Measure> given_measure(const View& view) {
  return view.measure_is_given ? std::optional(view.measure) : std::nullopt;
}

Inputs inputs_of(const Request& request, const BudgetOptions& budgets) {
  Inputs inputs;
  inputs.add_build(request.new_build);
  if (request.old_build) inputs.add_build(*request.old_build);
  if (request.linked_in) inputs.add_build({*request.linked_in});
  inputs.add_files(request.rule_files);
  inputs.add_files(request.needs);
  inputs.add_files(budgets.files);
  return inputs;
}

// A breach goes to standard error too unless a person is shown it on standard output.
ExitStatus verdict_of(const Report& report, const std::vector<Output>& outputs) {
  ExitStatus status = ExitStatus::Done;
  for (const BudgetResult& budget : report.budgets) {
    if (budget.status != BudgetResult::Status::Exceeded) continue;
    if (!shows_text(outputs)) print_message("over budget: " + budget.summary);
    status = ExitStatus::CheckFailed;
  }
  return status;
}

}  // namespace

ExitStatus run_report(CommandLine& line, Request& request) {
  std::vector<BuildPaths*> builds = {&request.new_build};
  if (request.old_build) builds.push_back(&*request.old_build);
  std::vector<std::string> formats;
  for (const ReportFormat& format : report_formats()) formats.emplace_back(format.name);
  if (request.is_plan) std::erase(formats, "csv");

  AnalysisOptions options;
  OutputOptions output_options;
  BudgetOptions budget_options;
  line.heading("What to report");
  (request.is_plan ? add_measure_option : add_view_options)(line, request.view);
  add_output_options(line, output_options, formats);
  if (!request.is_plan) add_budget_options(line, budget_options, request.old_build.has_value());
  line.heading("How to analyse");
  add_analysis_options(line, options, builds);
  if (!line.parse()) return ExitStatus::Done;
  request.rule_files = options.rule_files;
  request.quick = options.quick;
  if (!request.is_plan) request.gate = gate_of(budget_options, given_measure(request.view));
  const std::vector<Output> outputs =
      plan_outputs(output_options, formats, inputs_of(request, budget_options));
  request.for_page = std::ranges::count(outputs, "html", &Output::format) > 0;

  std::optional<Progress> progress(std::in_place, options.timings);
  const Analysis analysis = run_analysis(request);
  std::vector<std::string> documents;
  for (const Output& output : outputs) {
    const StageTimer timer("render");
    documents.push_back(report_format(output.format)
                            .render(analysis, {terminal_for(output.path), output_options.top}));
  }
  progress.reset();
  require_inputs_unchanged();

  print_warnings(analysis.report.warnings);
  for (std::size_t i = 0; i < outputs.size(); ++i) write_output(outputs[i].path, documents[i]);
  return verdict_of(analysis.report, outputs);
}

}  // namespace sizediff

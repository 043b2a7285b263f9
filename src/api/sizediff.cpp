#include "sizediff/sizediff.h"

#include "api/analysis.h"
#include "api/formats.h"
#include "explain/savings/savings.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

Request request_for(const std::string& new_path, const ReportOptions& options) {
  Request request;
  request.new_build = {.path = new_path, .map = options.new_map, .map_option = "new_map"};
  request.rule_files = options.rule_files;
  request.quick = options.quick;
  request.package_measure = request.view.measure = parse_measure(options.measure);
  for (const std::string& names : options.by) add_dimensions(request.view.by, names);
  for (const std::string& text : options.filters)
    request.view.filters.push_back(parse_filter(text));
  return request;
}

template <typename Item, typename Convert>
auto converted(const std::vector<Item>& items, const Convert& convert) {
  std::vector<decltype(convert(items[0]))> results;
  results.reserve(items.size());
  for (const Item& item : items) results.push_back(convert(item));
  return results;
}

}  // namespace

struct SizeReport::State {
  explicit State(const Request& request) : analysis(run_analysis(request)) {}

  const Analysis analysis;
  const Report& report = analysis.report;
};

SizeReport::SizeReport(std::shared_ptr<const State> state) : state_(std::move(state)) {}

SizeReport compare_builds(const std::string& old_path, const std::string& new_path,
                          const ReportOptions& options) {
  Request request = request_for(new_path, options);
  request.old_build = {.path = old_path, .map = options.old_map, .map_option = "old_map"};
  return SizeReport(std::make_shared<SizeReport::State>(request));
}

SizeReport show_build(const std::string& path, const ReportOptions& options) {
  return SizeReport(std::make_shared<SizeReport::State>(request_for(path, options)));
}

SizeReport plan_savings(const std::string& path, const std::vector<std::string>& needs,
                        const ReportOptions& options) {
  Request request = request_for(path, options);
  request.view.filters.clear();
  request.is_plan = true;
  request.needs = needs;
  return SizeReport(std::make_shared<SizeReport::State>(request));
}

std::optional<std::int64_t> SizeReport::old_total(std::string_view measure) const {
  const auto index = static_cast<std::size_t>(parse_measure(measure));
  const std::optional<BuildSummary>& build = state_->report.old_build;
  return build ? build->totals[index] : std::nullopt;
}

std::optional<std::int64_t> SizeReport::new_total(std::string_view measure) const {
  return state_->report.new_build.totals[static_cast<std::size_t>(parse_measure(measure))];
}

std::int64_t SizeReport::delta() const { return state_->report.delta; }

std::vector<std::string> SizeReport::dimensions() const {
  return converted(state_->report.by, [](Dimension it) { return std::string(name_of(it)); });
}

std::vector<SizeReport::Row> SizeReport::rows() const {
  return converted(state_->report.rows, [](const sizediff::Row& row) {
    return Row{row.labels, row.old_size, row.new_size, row.moved};
  });
}

std::vector<SizeReport::Finding> SizeReport::findings() const {
  return converted(state_->report.findings, [](const sizediff::Finding& finding) {
    return Finding{std::string(kFindingKindNames[static_cast<std::size_t>(finding.kind)]),
                   finding.delta, in_one_line(finding)};
  });
}

std::vector<SizeReport::Diagnosis> SizeReport::diagnoses() const {
  return converted(state_->report.diagnoses, [](const sizediff::Diagnosis& diagnosis) {
    return Diagnosis{diagnosis.kind, diagnosis.summary, diagnosis.advice};
  });
}

std::vector<SizeReport::Saving> SizeReport::savings() const {
  if (!state_->report.savings) return {};
  return converted(state_->report.savings->entries, [](const SavingEntry& it) {
    return Saving{it.kind,
                  {it.size.bytes, it.size.low, it.size.high, it.ram},
                  it.summary,
                  sentence_for(it.change),
                  it.change.compile_flags,
                  it.change.link_flags,
                  it.risk,
                  it.after};
  });
}

SizeReport::Estimate SizeReport::together() const {
  const std::optional<SavingsPlan>& plan = state_->report.savings;
  if (!plan) return {};
  return {plan->together.bytes, plan->together.low, plan->together.high, plan->ram_together};
}

std::vector<std::string> SizeReport::warnings() const { return state_->report.warnings; }

std::string SizeReport::render(std::string_view format) const {
  return report_format(format).render(state_->analysis, {});
}

}  // namespace sizediff

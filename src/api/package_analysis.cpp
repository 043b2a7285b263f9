#include "api/package_analysis.h"

#include <cstdlib>

#include "api/find_savings.h"
#include "api/package_parts.h"
#include "base/fail.h"
#include "ci/budgets/package_gate.h"
#include "explain/savings/package_plan.h"
#include "report/html/package_page.h"
#include "report/package/package_report.h"

namespace sizediff {
namespace {

// The binary that changed most, or for `show` the largest.
Index most_telling(const PackageParts& parts) {
  const FileList& list = parts.list();
  Index best = kNoIndex;
  std::int64_t most = -1;
  for (Index i = 0; i < list.files.size(); ++i) {
    const ListedFile& it = list.files[i];
    if (it.kind != MemberKind::Binary) continue;
    if (list.compares && it.file.status != PackageFile::Status::Changed) continue;
    const std::uint64_t before = list.compares ? parts.old_member(i)->size : 0;
    const std::int64_t change =
        std::abs(static_cast<std::int64_t>(parts.new_member(i)->size - before));
    if (change <= most) continue;
    most = change;
    best = i;
  }
  return best;
}

void add_plan(const Request& request, const Rules& rules, const PackagePart& part,
              PackagePlanner& planner) {
  // Most of a package's binaries run no model.
  const std::span needs(request.needs.data(),
                        part.new_build.runtimes.empty() ? 0 : request.needs.size());
  const Survey survey(part.new_build, rules);
  // With one package, its files and its members have the same numbers.
  planner.add(part.file, survey, savings_for(survey, needs, rules, planner.binary_measure()));
}

}  // namespace

void report_on_packages(const Request& request, const BuildInput* old_input,
                        const BuildInput& new_input, Analysis& analysis) {
  if (request.linked_in)
    fail("{} is no archive, and --linked-in goes with one.", new_input.paths.path);
  PackageParts parts(old_input, new_input);
  const FileList& list = parts.list();
  View view = request.view;
  if (!view.measure_is_given) view.measure = request.package_measure;
  if (!list.measures.has(view.measure)) {
    const Package& folder =
        parts.new_package().download ? *parts.old_package() : parts.new_package();
    fail("{} cannot give the measure 'download', being a folder. Its size is its 'file'.",
         folder.path);
  }

  PackageReport report(list, view, analysis.rules, request.for_page);
  PackageGate gate(request.gate, list, analysis.rules, new_input.paths.path);
  std::optional<PackagePage> page;
  if (request.for_page) page.emplace(view.filters, most_telling(parts));
  std::optional<PackagePlanner> planner;
  if (!list.compares && view.filters.empty()) planner.emplace(parts.new_package(), view.measure);
  const PackageParts::Visitor visitor = {
      [&](const PackageFile& file) { return report.looks_into(file) || gate.looks_into(file); },
      [&](const PackagePart& part, std::span<const std::string> warnings) {
        report.add(part, warnings);
        gate.add(part);
        if (page) page->add(part);
        if (planner && part.is_binary()) add_plan(request, analysis.rules, part, *planner);
      }};
  report.add_warnings(parts.visit(visitor, analysis.rules, request.quick, request.gate.budgets));

  if (page) {
    analysis.package_page = std::make_shared<PageContents>(std::move(*page).finish(report.tally()));
  }
  analysis.report = std::move(report).finish(parts.old_package(), parts.new_package());
  gate.finish(analysis.report);
  if (planner) analysis.report.savings = std::move(*planner).finish();
  analysis.report.is_plan = request.is_plan;
  if (request.is_plan) {
    analysis.report.rows.clear();
    analysis.report.diagnoses.clear();
  }
}

}  // namespace sizediff

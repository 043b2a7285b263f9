#include "api/find_savings.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/load_needs.h"
#include "explain/diagnoses/survey.h"
#include "explain/savings/unstripped.h"
#include "report/regions.h"
#include "sizediff/error.h"

namespace sizediff {
namespace {

const BudgetResult* first_breach(const Report& report) {
  const auto found =
      std::ranges::find(report.budgets, BudgetResult::Status::Exceeded, &BudgetResult::status);
  return found == report.budgets.end() ? nullptr : &*found;
}

const Region* first_overflow(const Report& report) {
  const std::vector<Region>& regions = report.new_build.regions;
  const auto found =
      std::ranges::find_if(regions, [](const Region& it) { return excess_of(it) > 0; });
  return found == regions.end() ? nullptr : &*found;
}

bool is_ram(const Ledger& ledger, std::string_view region) {
  return std::ranges::any_of(ledger.sections, [&](const LedgerSection& it) {
    return it.runs_in != kNoIndex && ledger.provenance.regions[it.runs_in].name == region &&
           it.measures.has(Measure::Ram);
  });
}

// A budget's subject starts with its measure, or names its region.
Measure measure_at_fault(const Ledger& ledger, const Report& report) {
  const BudgetResult* breach = first_breach(report);
  const Region* overflow = first_overflow(report);
  std::string_view subject;
  if (breach != nullptr) subject = breach->subject;
  for (const Measure measure : kMeasures) {
    if (subject.substr(0, subject.find(' ')) == name_of(measure) && total(ledger, measure)) {
      return measure;
    }
  }
  constexpr std::string_view kRegion = "region ";
  if (subject.starts_with(kRegion) || overflow != nullptr) {
    const std::string_view region =
        subject.starts_with(kRegion) ? subject.substr(kRegion.size()) : overflow->name;
    return is_ram(ledger, region) ? Measure::Ram : Measure::Load;
  }
  return report.measure;
}

}  // namespace

bool wants_savings(const Report& report) {
  return (!report.old_build && report.filters.empty()) || first_breach(report) != nullptr ||
         first_overflow(report) != nullptr;
}

void add_savings(const Survey& build, const Request& request, const Rules& rules, Report& report) {
  const Measure measure = request.is_plan ? report.measure : measure_at_fault(build.ledger, report);
  Needs needs;
  std::string limit;
  try {
    needs = load_needs(request.needs, build.ledger, rules);
  } catch (const Error& error) {
    // A model that the user did not name is no reason to withhold the rest.
    if (!request.needs.empty()) throw;
    limit = error.what();
  }
  SavingsPlan& plan = report.savings.emplace(
      find_savings_with_stripping(build, rules, measure, needs.sources.empty() ? nullptr : &needs));
  if (!limit.empty()) plan.limits.push_back(limit);
  for (const NeedsSource& source : needs.sources) {
    plan.models.push_back(fmt::format("{} ({})", source.name, source.summary));
  }
}

}  // namespace sizediff

#include "api/find_savings.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/load_needs.h"
#include "explain/savings/unstripped.h"
#include "explain/survey.h"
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

Measure measure_at_fault(const Ledger& ledger, const Report& report) {
  const auto of_region = [&](std::string_view name) {
    return is_ram(ledger, name) ? Measure::Ram : Measure::Load;
  };
  const BudgetResult* breach = first_breach(report);
  if (breach != nullptr && !breach->region.empty()) return of_region(breach->region);
  if (breach != nullptr && breach->measure && total(ledger, *breach->measure))
    return *breach->measure;
  const Region* overflow = first_overflow(report);
  return overflow != nullptr ? of_region(overflow->name) : report.measure;
}

}  // namespace

bool wants_savings(const Report& report) {
  return (!report.old_build && report.filters.empty()) || first_breach(report) != nullptr ||
         first_overflow(report) != nullptr;
}

SavingsPlan savings_for(const Survey& build, std::span<const std::string> needs_paths,
                        const Rules& rules, Measure measure) {
  Needs needs;
  std::string limit;
  try {
    needs = load_needs(needs_paths, build.ledger, rules);
  } catch (const Error& error) {
    // A model that the user did not name is no reason to withhold the rest.
    if (!needs_paths.empty()) throw;
    limit = error.what();
  }
  SavingsPlan plan =
      find_savings_with_stripping(build, rules, measure, needs.sources.empty() ? nullptr : &needs);
  if (!limit.empty()) plan.limits.push_back(limit);
  for (const NeedsSource& source : needs.sources) {
    plan.models.push_back(fmt::format("{} ({})", source.name, source.summary));
  }
  return plan;
}

void add_savings(const Survey& build, const Request& request, const Rules& rules, Report& report) {
  const Measure measure = request.is_plan ? report.measure : measure_at_fault(build.ledger, report);
  report.savings = savings_for(build, request.needs, rules, measure);
}

}  // namespace sizediff

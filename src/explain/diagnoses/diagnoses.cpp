#include "explain/diagnoses/diagnoses.h"

#include <algorithm>

#include "base/prose.h"
#include "base/stage_timer.h"
#include "explain/diagnoses/causes.h"

namespace sizediff {
namespace {

struct Check {
  std::string_view kind;
  std::optional<Cause> (*run)(const Inquiry&);
  bool needs_two_builds = false;
  // What it looks for also follows from any of the causes before it, so in a diff it yields to
  // them.
  bool is_last_resort = false;
};

constexpr Check kChecks[] = {
    {"selection-not-folded", find_unfolded_selection},
    {"per-operator-instantiation", find_per_operator_instances},
    {"logging-differs", find_logging_change, true},
    {"optimization-differs", find_optimization_change, true},
    {"toolchain-differs", find_toolchain_change, true},
    {"exceptions-differ", find_exceptions_change, true},
    {"rtti-differs", find_rtti_change, true},
    {"no-gc-sections", find_dead_code},
    {"archive-overhead", find_archive_overhead},
    {"foldable-code", find_foldable_code, false, true},
    {"page-rounding", find_page_rounding, false, true},
};

std::vector<Diagnosis> run_checks(const Inquiry& inquiry) {
  std::vector<Cause> causes;
  const bool comparing = inquiry.old_build != nullptr;
  for (const Check& check : kChecks) {
    if (comparing ? check.is_last_resort && !causes.empty() : check.needs_two_builds) continue;
    std::optional<Cause> cause = check.run(inquiry);
    if (!cause) continue;
    cause->diagnosis.kind = check.kind;
    causes.push_back(std::move(*cause));
  }
  std::stable_sort(causes.begin(), causes.end(),
                   [](const Cause& a, const Cause& b) { return a.weight > b.weight; });
  std::vector<Diagnosis> diagnoses;
  diagnoses.reserve(causes.size());
  for (Cause& cause : causes) diagnoses.push_back(std::move(cause.diagnosis));
  return diagnoses;
}

}  // namespace

std::vector<Diagnosis> diagnose(const Ledger& build, const Rules& rules, Measure measure,
                                const Ledger* linked_in) {
  const StageTimer timer("diagnose");
  const Survey survey(build, rules);
  return run_checks({.build = survey, .measure = measure, .linked_in = linked_in});
}

std::vector<Diagnosis> diagnose(const Comparison& comparison, const Rules& rules, Measure measure) {
  const StageTimer timer("diagnose");
  const Survey before(comparison.old_build, rules, &comparison.diff.old_side);
  const Survey after(comparison.new_build, rules, &comparison.diff.new_side);
  return run_checks({after, &before, &comparison, measure});
}

std::string advice_with_saving(const Diagnosis& diagnosis) {
  if (!diagnosis.saving) return diagnosis.advice;
  return diagnosis.advice + " That saves about " + counted(*diagnosis.saving, "byte") + ".";
}

}  // namespace sizediff

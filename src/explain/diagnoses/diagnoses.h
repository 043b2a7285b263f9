// What made a build as large as it is, or two builds differ, and what to do about it.
// docs/diagnoses.md says how each is decided.
#pragma once

#include <vector>

#include "explain/findings/findings.h"
#include "rules/rulebook.h"

namespace sizediff {

// Both give the most important first. `measure` is the one that the user asks about.

// For an archive, `linked_in` may be a program that was linked with it. Throws Error where that
// program's map lists none of the archive's members.
std::vector<Diagnosis> diagnose(const Ledger& build, const Rules& rules, Measure measure,
                                const Ledger* linked_in = nullptr);
// The same for a caller who has further use for the survey.
struct Survey;
std::vector<Diagnosis> diagnose(const Survey& build, Measure measure, const Ledger* linked_in);

// A cause that both builds have is left out, unless it kept a change from saving bytes.
std::vector<Diagnosis> diagnose(const Comparison& comparison, const Rules& rules, Measure measure);

// With "(recorded)" or "(inferred)" after its headline.
std::string summary_with_basis(const Diagnosis& diagnosis);

// Its advice, and then what that saves where there is an estimate.
std::string advice_with_saving(const Diagnosis& diagnosis);

}  // namespace sizediff

// From one build to a ranked plan of what could go.
#pragma once

#include <string>

#include "explain/savings/plan.h"
#include "rules/rulebook.h"

namespace sizediff {

struct Needs;
struct Survey;

// `needs` is null without a model.
SavingsPlan find_savings(const Survey& build, const Rules& rules, Measure measure,
                         const Needs* needs = nullptr);

// Whether a saving is worth a user's time, out of a build of `whole` bytes.
bool is_worthwhile(std::int64_t bytes, std::int64_t whole);

// "Compile with -fno-rtti."
std::string sentence_for(const BuildChange& change);

}  // namespace sizediff

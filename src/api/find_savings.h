// Which plan of savings a report gets.
#pragma once

#include "api/analysis.h"

namespace sizediff {

struct Survey;

// For one build always, unless the report is filtered. For two, only where a budget fails or a
// region overflows; it is then in the measure at fault.
bool wants_savings(const Report& report);

// Without `needs_paths`, the needs are those of the models that the build holds.
SavingsPlan savings_for(const Survey& build, std::span<const std::string> needs_paths,
                        const Rules& rules, Measure measure);

void add_savings(const Survey& build, const Request& request, const Rules& rules, Report& report);

}  // namespace sizediff

// Which plan of savings a report gets.
#pragma once

#include "api/analysis.h"

namespace sizediff {

struct Survey;

// For one build always, unless the report is filtered. For two, only where a budget fails or a
// region overflows; it is then in the measure at fault.
bool wants_savings(const Report& report);

void add_savings(const Survey& build, const Request& request, const Rules& rules, Report& report);

}  // namespace sizediff

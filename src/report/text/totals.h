// The two small tables at the head of the text report.
#pragma once

#include <string>

#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

// Empty where there are no memory regions.
std::string regions_table(const Report& report, const Terminal& terminal);

// Each measure that all the report's builds can give.
std::string totals_table(const Report& report, const Terminal& terminal);

}  // namespace sizediff

// A report's rows as a table that nests by dimension. What is not shown is folded into one line at
// each level, so that every level sums to the line above it.
#pragma once

#include <optional>
#include <string>

#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

// Shows `top` rows at each level, or all for 0. Without `top`, as many as fit in `most_lines`.
// Empty where no row has changed.
std::string text_table(const Report& report, const Terminal& terminal,
                       std::optional<std::size_t> top, std::size_t most_lines);

}  // namespace sizediff

// A report for a terminal or a log: the answer first, and one screen of it.
#pragma once

#include <optional>
#include <string>

#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

// The table has `top` rows at each level, or all for 0. Without `top` the findings and the
// table give way to fit the screen; causes and broken budgets never do.
// Warnings are not part of it: they go to standard error.
std::string render_text(const Report& report, const Terminal& terminal = {},
                        std::optional<std::size_t> top = {});

}  // namespace sizediff

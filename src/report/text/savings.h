// A plan of savings for a terminal.
#pragma once

#include <optional>
#include <string>

#include "explain/savings/plan.h"
#include "report/text/terminal.h"

namespace sizediff {

// All of it, or its first `top` entries where that is not 0.
std::string plan_lines(const SavingsPlan& plan, const Terminal& terminal,
                       std::optional<std::size_t> top);

// The largest few entries; empty where there is none.
std::string top_of_plan(const SavingsPlan& plan, const Terminal& terminal);

}  // namespace sizediff

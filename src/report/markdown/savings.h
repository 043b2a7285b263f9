// A plan of savings for a pull request or an issue.
#pragma once

#include <string>

#include "explain/savings/plan.h"

namespace sizediff {

// A section that ends in a blank line: all of the plan without its headline, or with that its
// largest few entries. The latter is empty where there is none.
std::string markdown_plan(const SavingsPlan& plan, bool is_whole);

}  // namespace sizediff

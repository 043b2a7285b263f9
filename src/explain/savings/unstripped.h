// Symbols and debug info, which only the measure `file` counts.
#pragma once

#include "explain/savings/savings.h"

namespace sizediff {

// As find_savings, with `unstripped` among the entries where the measure is `file`.
SavingsPlan find_savings_with_stripping(const Survey& build, const Rules& rules, Measure measure,
                                        const Needs* needs);

}  // namespace sizediff

// run_analysis, for packages and folders.
#pragma once

#include "api/analysis.h"

namespace sizediff {

// `old_input` is null for `show`.
void report_on_packages(const Request& request, const BuildInput* old_input,
                        const BuildInput& new_input, Analysis& analysis);

}  // namespace sizediff

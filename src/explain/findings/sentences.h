// Puts a finding into words. Each function gets the finding with its kind and its delta, which is
// not zero, and fills in a short headline and the evidence, of which it marks the largest items.
#pragma once

#include "explain/findings/context.h"

namespace sizediff {

void describe_moved(Finding& finding, Changes changes, const Context& context);
void describe_operators(Finding& finding, Changes changes, const Context& context);
void describe_libraries(Finding& finding, Changes changes, const Context& context);
void describe_error_paths(Finding& finding, Changes changes, const Context& context);
void describe_duplicates(Finding& finding, Changes changes, const Context& context);
void describe_dtypes(Finding& finding, Changes changes, const Context& context);
void describe_symbols(Finding& finding, Changes changes, const Context& context);
void describe_resized(Finding& finding, Changes changes, const Context& context);
// What the delta has beyond the changes lies between sections.
void describe_layout(Finding& finding, Changes changes, const Context& context);
void describe_other(Finding& finding, Changes changes, const Context& context);

}  // namespace sizediff

// Puts a finding into words. Each function gets the finding with its kind and its delta, which is
// not zero, and fills in its summary and evidence.
#pragma once

#include "explain/findings/changes.h"

namespace sizediff {

void describe_moved(Finding& finding, Changes changes, const Sides& sides);
void describe_operators(Finding& finding, Changes changes, const Sides& sides);
void describe_libraries(Finding& finding, Changes changes, const Sides& sides);
void describe_error_paths(Finding& finding, Changes changes, const Sides& sides);
void describe_duplicates(Finding& finding, Changes changes, const Sides& sides);
void describe_dtypes(Finding& finding, Changes changes, const Sides& sides);
void describe_symbols(Finding& finding, Changes changes, const Sides& sides);
void describe_resized(Finding& finding, Changes changes, const Sides& sides);
// What the delta has beyond the changes lies between sections.
void describe_layout(Finding& finding, Changes changes, const Sides& sides);
void describe_other(Finding& finding, Changes changes, const Sides& sides);

}  // namespace sizediff

// A package's report has no table for each binary. Where thousands of small symbols make up a
// change, their namespaces tell more of it than the largest few of them do.
#pragma once

#include <vector>

#include "explain/findings/findings.h"

namespace sizediff {

// Adds to the first of the findings, where that helps.
void add_namespace_note(const Comparison& comparison, Measure measure, const PieceFilter& filter,
                        std::vector<Finding>& findings);

}  // namespace sizediff

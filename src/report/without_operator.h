// The bytes that belong to no operator, by library and symbol. In firmware they are most of it: the
// model, the arena, the C library.
#pragma once

#include <vector>

#include "explain/findings/findings.h"
#include "report/report.h"

namespace sizediff {

// Both give Report::without_operator, for the pieces that pass.
std::vector<Row> rows_without_operator(const Ledger& ledger, Measure measure,
                                       const std::vector<bool>& passing);
std::vector<Row> rows_without_operator(const Comparison& comparison, Measure measure,
                                       const PieceFilter& filter);

}  // namespace sizediff

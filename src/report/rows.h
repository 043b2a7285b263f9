// A table's rows: a group-by over pieces. Pieces that the measure does not count make no row.
#pragma once

#include <span>
#include <vector>

#include "explain/findings/findings.h"
#include "report/report.h"

namespace sizediff {

// What stands in a symbol's place for the bytes of a section that have none: "[section .stack]".
std::string section_as_symbol(const std::string& section);

// The largest first. `passing` is empty, or a flag for each piece.
std::vector<Row> group_rows(const Ledger& ledger, std::span<const Dimension> by, Measure measure,
                            const std::vector<bool>& passing = {});

// The largest change first.
std::vector<Row> group_rows(const Comparison& comparison, std::span<const Dimension> by,
                            Measure measure, const PieceFilter& filter = {});

}  // namespace sizediff

// Choosing pieces by their labels, as --filter does.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/findings/findings.h"
#include "ledger/dimension.h"

namespace sizediff {

struct Filter {
  Dimension dimension = Dimension::Operator;
  std::string glob;
};

// From DIM=GLOB. Throws Error.
Filter parse_filter(std::string_view text);

// A piece passes if, in each dimension that has filters, its label matches one of them. The result
// has a flag for each piece, and is empty where there are no filters.
std::vector<bool> passing_pieces(const Ledger& ledger, std::span<const Filter> filters,
                                 Measure measure);

// An object, archive or source that was renamed answers to both its names.
PieceFilter passing_pieces(const Comparison& comparison, std::span<const Filter> filters,
                           Measure measure);

}  // namespace sizediff

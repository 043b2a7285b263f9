// The table that every view of the page is a group-by over. An entry is the sum of the pieces, of
// either build, that agree in every column.
#pragma once

#include <string>

#include "report/html/symbols.h"

namespace sizediff {

struct EntryColumn {
  std::string name;
  // What the values stand for; empty where they are plain numbers.
  std::vector<std::string> labels;
  std::vector<Index> values;
};

struct Entries {
  // One for each dimension, "symbol" first, and "ram region", "finding", "ram finding", "operator
  // evidence", "dtype evidence", "measures" (the bits of a MeasureSet), "namesake" (see
  // PageSymbols) and "lone" (1 for a symbol that has no counterpart in the other build).
  std::vector<EntryColumn> columns;
  std::vector<std::uint64_t> old_sizes;
  std::vector<std::uint64_t> new_sizes;
};

Entries sum_entries(PageBuilds builds, const PageSymbols& symbols, std::span<const Move> moves);

}  // namespace sizediff

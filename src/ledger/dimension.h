// The dimensions that tables group by, and the label that a piece has in each.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

enum class Dimension : std::uint8_t {
  Operator,
  Dtype,
  Instantiation,
  Role,
  Content,
  Symbol,
  Template,
  Namespace,
  Source,
  Object,
  Archive,
  Section,
  Region,
  Group,
  Path,
  Architecture
};
inline constexpr std::array<std::string_view, 16> kDimensionNames = {
    "operator", "dtype",     "instantiation", "role",        "content", "symbol",
    "template", "namespace", "source",        "object",      "archive", "section",
    "region",   "group",     "path",          "architecture"};

constexpr std::string_view name_of(Dimension dimension) {
  return kDimensionNames[static_cast<std::size_t>(dimension)];
}

// Throws Error, with the names that exist, for any other.
Dimension parse_dimension(std::string_view name);

// A demangled name, a string in quotes, or words in square brackets. It is the `symbol` label too,
// except that a string takes that of the symbol which it serves.
std::string symbol_label(const Ledger& ledger, const Owner& owner);

// Empty for [none].
std::string architecture_of(const Ledger& ledger, const LedgerSection& section);

// As in `float32+int64`; empty for [none].
std::string instantiation_label(const Ledger& ledger, const Label& label);

// The label of each piece, interned in `pool`, so that two ledgers can share one. No label is
// empty: a missing one is [none]. Only `region` depends on the measure. A piece that `wanted`
// (empty, or a flag for each piece) leaves out gets Text::Empty and costs no demangling.
std::vector<Text> label_column(const Ledger& ledger, Dimension dimension, Measure measure,
                               TextPool& pool, const std::vector<bool>& wanted = {});

}  // namespace sizediff

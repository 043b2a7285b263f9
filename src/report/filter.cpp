#include "report/filter.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/glob.h"
#include "diff/labels.h"

namespace sizediff {
namespace {

std::set<Dimension> dimensions_of(std::span<const Filter> filters) {
  std::set<Dimension> dimensions;
  for (const Filter& filter : filters) dimensions.insert(filter.dimension);
  return dimensions;
}

std::vector<bool> passing_labels(const TextPool& pool, std::span<const Filter> filters,
                                 Dimension dimension) {
  std::vector<bool> passes(pool.size());
  for (Index i = 0; i < pool.size(); ++i) {
    passes[i] = std::any_of(filters.begin(), filters.end(), [&](const Filter& filter) {
      return filter.dimension == dimension && glob_matches(filter.glob, pool[Text{i}]);
    });
  }
  return passes;
}

void narrow(std::vector<bool>& pieces, const std::vector<Text>& labels,
            const std::vector<bool>& passes) {
  pieces.resize(labels.size(), true);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!passes[static_cast<Index>(labels[i])]) pieces[i] = false;
  }
}

}  // namespace

Filter parse_filter(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || equals + 1 == text.size()) {
    fail("the filter '{}' is not DIM=GLOB. An example: --filter 'operator=aten::add*'", text);
  }
  return {parse_dimension(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::vector<bool> passing_pieces(const Ledger& ledger, std::span<const Filter> filters,
                                 Measure measure) {
  std::vector<bool> pieces;
  for (const Dimension dimension : dimensions_of(filters)) {
    TextPool pool;
    const std::vector<Text> labels = label_column(ledger, dimension, measure, pool, pieces);
    narrow(pieces, labels, passing_labels(pool, filters, dimension));
  }
  return pieces;
}

PieceFilter passing_pieces(const Comparison& comparison, std::span<const Filter> filters,
                           Measure measure) {
  PieceFilter pieces;
  for (const Dimension dimension : dimensions_of(filters)) {
    TextPool pool;
    const LabelColumns labels =
        label_columns(comparison.old_build, comparison.new_build, comparison.diff, dimension,
                      measure, pool, pieces.old_pieces, pieces.new_pieces);
    std::vector<bool> passes = passing_labels(pool, filters, dimension);
    for (const auto& [before, after] : labels.renames) {
      if (passes[static_cast<Index>(before)]) passes[static_cast<Index>(after)] = true;
    }
    narrow(pieces.old_pieces, labels.old_labels, passes);
    narrow(pieces.new_pieces, labels.new_labels, passes);
  }
  return pieces;
}

}  // namespace sizediff

#include "ci/budgets/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "diff/moved.h"
#include "explain/ledger_lookup.h"
#include "ledger/snapshot.h"
#include "names/demangle.h"
#include "names/spelling.h"
#include "report/make_report.h"
#include "report/rows.h"

namespace sizediff {
namespace {

constexpr std::size_t kMostSymbols = 3;

std::int64_t flagged_size(const Ledger& ledger, const std::vector<bool>& pieces, Measure measure) {
  std::int64_t size = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i]) size += ledger.size_in(ledger.pieces[i], measure);
  }
  return size;
}

// Pieces are matched with the help of their labels, which other rules upset. So this matches them
// by their owners' names alone: what a symbol loses under one label and gains under another moved.
Diff matched_by_owner(const Comparison& both) {
  std::unordered_map<std::uint64_t, Index> numbers;
  const auto number_of = [&](const Owner& owner) {
    return numbers.try_emplace(owner.key, static_cast<Index>(numbers.size())).first->second;
  };
  Diff diff;
  for (const Piece& piece : both.new_build.pieces) {
    diff.new_side.match.push_back(number_of(both.new_build.owners[piece.owner]));
  }
  for (const Piece& piece : both.old_build.pieces) {
    const Index partner = both.diff.old_side.owner_partner[piece.owner];
    diff.old_side.match.push_back(number_of(partner == kNoIndex ? both.old_build.owners[piece.owner]
                                                                : both.new_build.owners[partner]));
  }
  diff.match_count = static_cast<Index>(numbers.size());
  return diff;
}

// `f<int>(int)`, or else `f(int)`, for `int (anonymous namespace)::f<int>(int)`.
std::string plain_name(const Spelling& spelling, bool with_arguments) {
  std::string name(spelling.preamble);
  for (const NamePart& part : spelling.parts) {
    if (is_anonymous_namespace(part.name)) continue;
    if (name.size() > spelling.preamble.size()) name += "::";
    name += part.name;
    if (with_arguments) name += part.arguments;
    name += part.parameters;
  }
  return name;
}

PieceFilter pieces_by_label(const BudgetedBuilds& builds, const std::vector<Filter>& filters,
                            Measure measure) {
  PieceFilter pieces;
  if (builds.comparison != nullptr) {
    pieces = passing_pieces(*builds.comparison, filters, measure);
    pieces.old_pieces.resize(builds.comparison->old_build.pieces.size(), true);
  } else {
    pieces.new_pieces = passing_pieces(builds.new_build, filters, measure);
  }
  pieces.new_pieces.resize(builds.new_build.pieces.size(), true);
  return pieces;
}

// Flags those of the `eligible` pieces that are listed under a symbol which matches.
void add_matching_symbols(const Ledger& ledger, const std::vector<Filter>& filters,
                          const std::vector<bool>& eligible, std::vector<bool>& pieces) {
  std::vector<std::uint8_t> matches(ledger.owners.size());
  parallel_for(matches.size(), [&](std::size_t i, unsigned) {
    const Owner& owner = ledger.owners[i];
    matches[i] = is_symbol(owner) && symbol_matches(filters, ledger.texts[owner.name]) ? 1 : 0;
  });
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    if (!eligible[i] || piece.content == Content::Padding) continue;
    if (matches[listed_under(ledger, piece)] != 0) pieces[i] = true;
  }
}

}  // namespace

bool BudgetedBuilds::is_relabelled() const {
  return comparison != nullptr && !labelled_alike(comparison->old_build, new_build);
}

std::string subject_of(const Budget& budget) {
  const Measure measure = budget.measure.value_or(Measure::Load);
  std::string labels;
  for (const Filter& filter : budget.group) {
    labels +=
        fmt::format("{}{} {}", labels.empty() ? "" : ", ", name_of(filter.dimension), filter.glob);
  }
  if (labels.empty()) return std::string(name_of(measure));
  return budget.measure ? fmt::format("{} of {}", name_of(measure), labels) : labels;
}

void require_measure_for(const Budget& budget, const Ledger& ledger) {
  try {
    require_measure(ledger, budget.measure.value_or(Measure::Load));
  } catch (const Error& error) {
    fail("{}: {}", budget.origin, error.what());
  }
}

std::vector<Filter> filters_of(const std::vector<Filter>& group) {
  std::vector<Filter> filters = group;
  for (const auto& [dimension, glob] : group) {
    if (dimension == Dimension::Object || dimension == Dimension::Archive ||
        dimension == Dimension::Source) {
      filters.push_back({dimension, "*/" + glob});
      filters.push_back({dimension, "*\\" + glob});
    }
    if (dimension == Dimension::Object) filters.push_back({dimension, "*(" + glob + ")"});
    if (dimension == Dimension::Symbol) {
      filters.push_back({dimension, glob + "(*"});
      // A compiler's clone, such as f.constprop.0.
      filters.push_back({dimension, glob + ".*"});
      // An import's version, such as malloc@GLIBC_2.2.5.
      filters.push_back({dimension, glob + "@*"});
    }
  }
  return filters;
}

bool symbol_matches(const std::vector<Filter>& filters, std::string_view name) {
  const auto matches = [&](std::string_view text) {
    return std::any_of(filters.begin(), filters.end(), [&](const Filter& filter) {
      return filter.dimension == Dimension::Symbol && glob_matches(filter.glob, text);
    });
  };
  const std::string label = demangled(name);
  if (matches(label)) return true;
  if (label.find_first_of("(<[") == std::string::npos) return false;
  const Spelling spelling = parse_spelling(label);
  return matches(plain_name(spelling, true)) || matches(plain_name(spelling, false));
}

PieceFilter pieces_of(const BudgetedBuilds& builds, const std::vector<Filter>& filters,
                      Measure measure) {
  PieceFilter pieces = pieces_by_label(builds, filters, measure);
  std::vector<Filter> others = filters;
  const auto is_of_symbol = [](const Filter& it) { return it.dimension == Dimension::Symbol; };
  if (std::erase_if(others, is_of_symbol) == 0) return pieces;
  const PieceFilter eligible = pieces_by_label(builds, others, measure);
  add_matching_symbols(builds.new_build, filters, eligible.new_pieces, pieces.new_pieces);
  if (builds.comparison != nullptr) {
    add_matching_symbols(builds.comparison->old_build, filters, eligible.old_pieces,
                         pieces.old_pieces);
  }
  return pieces;
}

GroupSize size_of(const BudgetedBuilds& builds, const PieceFilter& pieces, Measure measure) {
  GroupSize size = {.new_size = flagged_size(builds.new_build, pieces.new_pieces, measure)};
  if (builds.comparison == nullptr) return size;
  const Comparison& both = *builds.comparison;
  size.old_size = flagged_size(both.old_build, pieces.old_pieces, measure);
  const Diff by_owner = builds.is_relabelled() ? matched_by_owner(both) : Diff();
  for_each_move(both.old_build, both.new_build, builds.is_relabelled() ? by_owner : both.diff,
                measure, {pieces.old_pieces.begin(), pieces.old_pieces.end()},
                {pieces.new_pieces.begin(), pieces.new_pieces.end()},
                [&](Index, Index inside, std::int64_t bytes) {
                  if (inside != 0) size.moved += bytes;
                });
  return size;
}

std::string largest_symbols(const Ledger& ledger, const std::vector<bool>& pieces,
                            Measure measure) {
  std::vector<std::string> names;
  for (const Row& row : group_rows(ledger, std::array{Dimension::Symbol}, measure, pieces)) {
    if (names.size() == kMostSymbols) break;
    if (row.labels[0].starts_with('[')) continue;
    names.push_back(fmt::format("{} ({})", shortened(row.labels[0], kNameWidthInSummary),
                                with_commas(row.new_size)));
  }
  return names.empty() ? "" : fmt::format(" The largest in it: {}.", listed(names, names.size()));
}

}  // namespace sizediff

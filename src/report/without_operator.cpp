#include "report/without_operator.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <map>

#include "base/side_by_side.h"
#include "explain/clue_wording.h"
#include "explain/ledger_lookup.h"
#include "report/rows.h"

namespace sizediff {
namespace {

// More than any table shows unasked. To demangle all would take a large library seconds.
constexpr std::size_t kMostSymbols = 500;

constexpr std::array kByLibrary = {Dimension::Archive, Dimension::Object};
constexpr std::array kBySymbol = {Dimension::Archive, Dimension::Object, Dimension::Symbol,
                                  Dimension::Section};

// One build's pieces that have no operator. `account_of(owner)` is a place in `balances` that a
// symbol shares with its counterpart.
class Candidates {
 public:
  Candidates(const Ledger& ledger, Measure measure, const std::vector<bool>& passing,
             const std::function<Index(Index)>& account_of)
      : ledger_(ledger), accounts_(ledger.pieces.size(), kNoIndex) {
    for (std::size_t i = 0; i < accounts_.size(); ++i) {
      const Piece& piece = ledger.pieces[i];
      if (ledger.labels[piece.label].op != Text::Empty || piece.content == Content::Padding ||
          ledger.size_in(piece, measure) == 0 || !(passing.empty() || passing[i])) {
        continue;
      }
      accounts_[i] = account_of(listed_under(ledger, piece));
    }
  }

  void add_to(std::vector<std::int64_t>& balances, std::int64_t sign) const {
    for (std::size_t i = 0; i < accounts_.size(); ++i) {
      if (accounts_[i] != kNoIndex) balances[accounts_[i]] += sign * ledger_.pieces[i].size;
    }
  }

  // Takes out the nameless functions for which `row_of(owner)` has a row, and adds them to that.
  void move_to_rows(std::int64_t Row::*size, const std::function<Row*(Index)>& row_of) {
    for (std::size_t i = 0; i < accounts_.size(); ++i) {
      Row* row =
          accounts_[i] != kNoIndex ? row_of(listed_under(ledger_, ledger_.pieces[i])) : nullptr;
      if (row == nullptr) continue;
      row->*size += ledger_.pieces[i].size;
      accounts_[i] = kNoIndex;
    }
  }

  // Those that get a row by symbol, or the others. The nameless share a few labels, so all do.
  std::vector<bool> pieces(const std::vector<bool>& largest, bool with_row) const {
    std::vector<bool> flags(accounts_.size());
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (accounts_[i] == kNoIndex) continue;
      const Owner& owner = ledger_.owners[listed_under(ledger_, ledger_.pieces[i])];
      flags[i] = (largest[accounts_[i]] || owner.name == Text::Empty) == with_row;
    }
    return flags;
  }

 private:
  const Ledger& ledger_;
  // By piece; kNoIndex for one that takes no part.
  std::vector<Index> accounts_;
};

// A row for each clue to nameless functions that no map gives an object.
class ClueRows {
 public:
  // Null where the owner has none.
  Row* row_of(const Ledger& ledger, Index index) {
    const Owner& owner = ledger.owners[index];
    if (owner.clue_kind == ClueKind::None || owner.object != kNoIndex) return nullptr;
    const auto [entry, fresh] = rows_.try_emplace({owner.clue_kind, ledger.texts[owner.clue]});
    if (fresh) {
      entry->second.labels = {std::string(kNoneLabel), clue_label(ledger, owner)};
    }
    return &entry->second;
  }

  const auto& rows() const { return rows_; }

 private:
  std::map<std::pair<ClueKind, std::string_view>, Row> rows_;
};

std::vector<bool> largest_of(const std::vector<std::int64_t>& balances) {
  std::vector<std::pair<std::int64_t, Index>> order;
  for (Index i = 0; i < balances.size(); ++i) {
    if (balances[i] != 0) order.emplace_back(-std::abs(balances[i]), i);
  }
  const auto end = order.begin() + std::ptrdiff_t(std::min(order.size(), kMostSymbols));
  std::nth_element(order.begin(), end, order.end());
  std::vector<bool> largest(balances.size());
  for (auto it = order.begin(); it != end; ++it) largest[it->second] = true;
  return largest;
}

// From rows by kBySymbol and by kByLibrary.
std::vector<Row> merged(const std::vector<Row>& symbols, const std::vector<Row>& others,
                        const ClueRows& clues) {
  std::map<std::vector<std::string>, Row> by_labels;
  const auto add = [&](const Row& row, std::string symbol) {
    Row& sum = by_labels[{row.labels[row.labels[0] == kNoneLabel ? 1 : 0], std::move(symbol)}];
    sum.old_size += row.old_size;
    sum.new_size += row.new_size;
    sum.moved += row.moved;
  };
  for (const Row& row : symbols) {
    add(row, row.labels[2] != kNoneLabel ? row.labels[2] : section_as_symbol(row.labels[3]));
  }
  for (const Row& row : others) add(row, std::string(kOtherSymbols));
  for (const auto& [clue, row] : clues.rows()) {
    Row& sum = by_labels[row.labels];
    sum.old_size += row.old_size;
    sum.new_size += row.new_size;
  }
  std::vector<Row> rows;
  rows.reserve(by_labels.size());
  for (const auto& [labels, sum] : by_labels) {
    rows.push_back({labels, sum.old_size, sum.new_size, sum.moved});
  }
  std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    return std::abs(a.new_size - a.old_size) > std::abs(b.new_size - b.old_size);
  });
  return rows;
}

}  // namespace

std::vector<Row> rows_without_operator(const Ledger& ledger, Measure measure,
                                       const std::vector<bool>& passing) {
  Candidates candidates(ledger, measure, passing, std::identity());
  ClueRows clues;
  candidates.move_to_rows(&Row::new_size, [&](Index owner) { return clues.row_of(ledger, owner); });
  std::vector<std::int64_t> balances(ledger.owners.size());
  candidates.add_to(balances, 1);
  const std::vector<bool> largest = largest_of(balances);
  return merged(group_rows(ledger, kBySymbol, measure, candidates.pieces(largest, true)),
                group_rows(ledger, kByLibrary, measure, candidates.pieces(largest, false)), clues);
}

std::vector<Row> rows_without_operator(const Comparison& comparison, Measure measure,
                                       const PieceFilter& filter) {
  const auto new_owners = static_cast<Index>(comparison.new_build.owners.size());
  Candidates after(comparison.new_build, measure, filter.new_pieces, std::identity());
  Candidates before(comparison.old_build, measure, filter.old_pieces, [&](Index owner) {
    const Index partner = comparison.diff.old_side.owner_partner[owner];
    return partner != kNoIndex ? partner : new_owners + owner;
  });
  ClueRows clues;
  after.move_to_rows(&Row::new_size,
                     [&](Index owner) { return clues.row_of(comparison.new_build, owner); });
  // A function that both builds have goes by its clue in the new one.
  before.move_to_rows(&Row::old_size, [&](Index owner) {
    const Index partner = comparison.diff.old_side.owner_partner[owner];
    return partner != kNoIndex ? clues.row_of(comparison.new_build, partner)
                               : clues.row_of(comparison.old_build, owner);
  });
  std::vector<std::int64_t> balances(new_owners + comparison.old_build.owners.size());
  after.add_to(balances, 1);
  before.add_to(balances, -1);
  const std::vector<bool> largest = largest_of(balances);
  const auto pieces = [&](bool with_row) {
    return PieceFilter{before.pieces(largest, with_row), after.pieces(largest, with_row)};
  };
  std::vector<Row> symbols;
  std::vector<Row> others;
  side_by_side([&] { symbols = group_rows(comparison, kBySymbol, measure, pieces(true)); },
               [&] { others = group_rows(comparison, kByLibrary, measure, pieces(false)); });
  return merged(symbols, others, clues);
}

}  // namespace sizediff

#include "explain/survey.h"

#include <algorithm>

#include "explain/ledger_lookup.h"
#include "explain/wording.h"
#include "ledger/dimension.h"
#include "names/outline.h"

namespace sizediff {

Survey::Survey(const Ledger& surveyed, const Rules& all_rules, const DiffSide* side)
    : ledger(surveyed),
      rules(all_rules, surveyed.runtimes),
      diff(side),
      graph(surveyed),
      owners(surveyed.owners.size()) {
  for (const Piece& piece : ledger.pieces) {
    const std::uint32_t size = ledger.size_in(piece, Measure::Load);
    OwnerSizes& owner = owners[piece.owner];
    const bool is_code = piece.content == Content::Code;
    if (is_code ? owner.code == 0 : owner.load == 0) owner.op = ledger.labels[piece.label].op;
    if (is_code) owner.code += size;
    owner.load += size;
    load += size;
  }
  for (const Text op : operators_of(ledger)) operators.insert(ledger.texts[op]);
}

std::int64_t Survey::saving_without(const std::vector<bool>& gone) const {
  Cut cut;
  for (Index i = 0; i < gone.size(); ++i) {
    if (gone[i]) cut.symbols.push_back(i);
  }
  return link().without(cut).in(Measure::Load).bytes;
}

std::vector<std::uint32_t> Survey::exception_tables() const {
  std::vector<std::uint32_t> sizes(ledger.owners.size());
  for (const Piece& piece : ledger.pieces) {
    if (ledger.sections[piece.section].purpose == Purpose::ExceptionTables &&
        piece.content != Content::Padding) {
      sizes[piece.owner] += piece.size;
    }
  }
  return sizes;
}

const RuleFile* Survey::listing(std::vector<Pattern> RuleFile::*list, Index owner) const {
  if (!is_symbol(ledger.owners[owner])) return nullptr;
  return rules.matching(list, outline_of(name(owner)).path(0));
}

std::int64_t Survey::string_bytes() const {
  std::int64_t bytes = 0;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::String) bytes += ledger.size_in(piece, Measure::Load);
  }
  return bytes;
}

Evidence Survey::evidence(Index owner) const {
  std::string symbol = symbol_label(ledger, ledger.owners[owner]);
  return {brief(symbol), std::move(symbol), owners[owner].load};
}

std::vector<Evidence> Survey::largest(std::vector<Index> candidates) const {
  const auto end =
      candidates.begin() + std::min<std::ptrdiff_t>(std::ssize(candidates), kMostEvidence);
  std::partial_sort(candidates.begin(), end, candidates.end(), [&](Index a, Index b) {
    return owners[a].load != owners[b].load ? owners[a].load > owners[b].load : a < b;
  });
  std::vector<Evidence> items;
  std::for_each(candidates.begin(), end, [&](Index owner) { items.push_back(evidence(owner)); });
  return items;
}

}  // namespace sizediff

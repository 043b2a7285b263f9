#include "explain/diagnoses/survey.h"

#include <algorithm>

#include "explain/findings/changes.h"
#include "ledger/dimension.h"

namespace sizediff {

Survey::Survey(const Ledger& surveyed, const DiffSide* side)
    : ledger(surveyed), diff(side), graph(surveyed), owners(surveyed.owners.size()) {
  std::vector<bool> used(ledger.labels.size());
  for (const Piece& piece : ledger.pieces) {
    const std::uint32_t size = ledger.size_in(piece, Measure::Load);
    OwnerSizes& owner = owners[piece.owner];
    const bool is_code = piece.content == Content::Code;
    if (is_code ? owner.code == 0 : owner.load == 0) owner.op = ledger.labels[piece.label].op;
    if (is_code) owner.code += size;
    owner.load += size;
    load += size;
    used[piece.label] = true;
  }
  for (Index i = 0; i < used.size(); ++i) {
    const Text op = ledger.labels[i].op;
    if (used[i] && is_name(op)) operators.insert(ledger.texts[op]);
  }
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

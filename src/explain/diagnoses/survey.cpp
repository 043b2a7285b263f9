#include "explain/diagnoses/survey.h"

#include <algorithm>
#include <utility>

#include "explain/ledger_lookup.h"
#include "explain/retention.h"
#include "explain/wording.h"
#include "ledger/dimension.h"

namespace sizediff {

Survey::Survey(const Ledger& surveyed, const DiffSide* side)
    : ledger(surveyed), diff(side), graph(surveyed), owners(surveyed.owners.size()) {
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
  struct SectionShare {
    std::int64_t padding = 0;
    std::int64_t owners = 0;
    std::int64_t owners_gone = 0;
    Index last_owner = kNoIndex;
  };
  std::vector<SectionShare> sections(ledger.sections.size());
  std::int64_t bytes = 0;
  for (const Piece& piece : ledger.pieces) {
    SectionShare& share = sections[piece.section];
    const std::int64_t size = ledger.size_in(piece, Measure::Load);
    if (piece.content == Content::Padding) {
      share.padding += size;
      continue;
    }
    bytes += gone[piece.owner] ? size : 0;
    if (std::exchange(share.last_owner, piece.owner) == piece.owner) continue;
    ++share.owners;
    share.owners_gone += gone[piece.owner] ? 1 : 0;
  }
  for (const SectionShare& share : sections) {
    if (share.owners > 0) bytes += share.padding * share.owners_gone / share.owners;
  }
  return bytes;
}

std::vector<bool> Survey::with_retained(std::vector<bool> gone) const {
  const std::vector<Index> freed =
      Retention(graph).freed_with([&](Index piece) { return gone[ledger.pieces[piece].owner]; });
  for (Index i = 0; i < freed.size(); ++i) {
    if (freed[i] != kStays) gone[ledger.pieces[i].owner] = true;
  }
  return gone;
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

// relocation-packing: a plain table has two or three words for each pointer that the loader sets,
// and a packed one little more than a bit. Only pointers within the file itself can be packed.

#include "explain/savings/relocations.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/prose.h"
#include "explain/savings/kinds.h"

namespace sizediff {

std::int64_t relocation_bytes(const Ledger& ledger) {
  std::int64_t bytes = 0;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Relocation) bytes += ledger.size_in(piece, Measure::Load);
  }
  return bytes;
}

RelocationSize relocation_size(const Ledger& ledger) {
  std::uint32_t entry = 0;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Relocation &&
        ledger.owners[piece.owner].kind != OwnerKind::Unowned) {
      entry = std::gcd(entry, ledger.size_in(piece, Measure::Load));
    }
  }
  return entry % 24 == 0 ? RelocationSize{24, 8} : RelocationSize{entry % 12 == 0 ? 12U : 8U, 4};
}

// The reader knows the total. It is shared out among the owners, so that what another change takes
// out is not packed too.
Opening offer_packed_relocations(const Prospect& prospect, const Remedies& remedies) {
  const Ledger& ledger = prospect.ledger;
  const Provenance& provenance = ledger.provenance;
  const Remedy* remedy = remedies.step("flag");
  // Firmware that relocates itself does so with code of its own.
  if (remedy == nullptr || provenance.packing != Packing::Plain || !provenance.regions.empty() ||
      provenance.packable == 0) {
    return {};
  }
  const auto is_replaceable = [&](Index owner) {
    return provenance.kind == BuildKind::SharedLibrary &&
           ledger.owners[owner].root == Root::Exported;
  };
  const double entry = relocation_size(ledger).entry;
  Offer offer = {.spread = 0.01};
  std::vector<Trim> once_hidden;
  double relative = 0;
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Piece& piece = ledger.pieces[i];
    const OwnerKind kind = ledger.owners[piece.owner].kind;
    if (piece.content != Content::Relocation || ledger.size_in(piece, Measure::Load) == 0 ||
        kind == OwnerKind::Import || (kind == OwnerKind::Function && is_replaceable(piece.owner))) {
      continue;
    }
    double bytes = piece.size;
    for (const Reference& reference : prospect.build.graph.from(piece.owner)) {
      if (ledger.pieces[reference.from_piece].content == Content::Code) continue;
      const double share = std::min(bytes, entry * reference.count);
      if (is_replaceable(reference.to_owner)) {
        once_hidden.push_back(trim_by(ledger, i, share * 0.97, 0.03));
        once_hidden.back().if_hidden = reference.to_owner;
      } else if (ledger.owners[reference.to_owner].kind != OwnerKind::Import) {
        continue;
      }
      bytes -= share;
    }
    if (bytes > 0) offer.trims.push_back(trim_by(ledger, i, bytes));
    relative += bytes;
  }
  if (relative == 0) return {};
  for (Trim& trim : offer.trims) {
    const double share = trim.share.likely * static_cast<double>(provenance.packable) / relative;
    trim.share = {share, share, share};
  }
  append(offer.trims, once_hidden);
  const std::int64_t bytes = relocation_bytes(ledger);
  offer.summary = fmt::format("Relocations are not packed: they take {}.", counted(bytes, "byte"));
  offer.evidence = {{"relocations", "", bytes}};
  apply_words(*remedy, offer);
  return {std::move(offer)};
}

}  // namespace sizediff

#include "explain/link/saving.h"

#include <algorithm>
#include <array>

#include "explain/ledger_lookup.h"

namespace sizediff {

std::int64_t Saving::freed_by(Index index, Measure measure) const {
  const Piece& piece = ledger_.pieces[index];
  if (piece.content == Content::Padding || ledger_.size_in(piece, measure) == 0) return 0;
  const std::uint8_t padding = ledger_.owners[piece.owner].padding;
  bool is_first = padding > 0 && of(piece.owner) != Fate::Stays && is_body(ledger_, piece);
  for (Index i = index; is_first && i > 0 && ledger_.pieces[i - 1].owner == piece.owner; --i) {
    is_first = !is_body(ledger_, ledger_.pieces[i - 1]);
  }
  return std::int64_t{piece.size} + (is_first ? padding : 0);
}

// The loader's hash and version tables grow with its symbols. An import's symbol and name have no
// owner, so each import is given an equal part of those.
Estimate Saving::in(Measure measure) const {
  struct Sums {
    double bytes = 0;
    double symbols = 0;
    double imports = 0;
  };
  // For each fate, of what has at least that one.
  std::array<Sums, 4> sums;
  const auto add = [&](Fate fate, double Sums::*sum, std::int64_t amount) {
    for (int i = 0; i <= static_cast<int>(fate); ++i) sums[i].*sum += static_cast<double>(amount);
  };
  double indices = 0;
  double unowned = 0;
  for (Index i = 0; i < ledger_.pieces.size(); ++i) {
    const Piece& piece = ledger_.pieces[i];
    const Fate fate = of_piece(i);
    if (fate != Fate::Stays) add(fate, &Sums::bytes, freed_by(i, measure));
    const Purpose purpose = ledger_.sections[piece.section].purpose;
    if (purpose == Purpose::DynamicSymbols) add(fate, &Sums::symbols, piece.size);
    if (purpose == Purpose::DynamicIndex) indices += ledger_.size_in(piece, measure);
    if ((purpose == Purpose::DynamicSymbols || purpose == Purpose::DynamicNames) &&
        ledger_.owners[piece.owner].kind == OwnerKind::Unowned) {
      unowned += ledger_.size_in(piece, measure);
    }
  }
  for (Index i = 0; i < ledger_.owners.size(); ++i) {
    if (ledger_.owners[i].kind == OwnerKind::Import) add(of(i), &Sums::imports, 1);
  }
  const auto from = [&](Fate least) {
    const Sums& gone = sums[static_cast<int>(least)];
    // The tables also have a null symbol, and the names of libraries and versions.
    return static_cast<std::int64_t>(gone.bytes +
                                     indices * gone.symbols / std::max(sums[0].symbols, 1.0) +
                                     unowned * gone.imports / (sums[0].imports + 2));
  };
  return {from(Fate::LikelyGoes), from(Fate::Goes), from(Fate::MayGo)};
}

}  // namespace sizediff

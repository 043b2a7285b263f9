#include "explain/savings/allowance.h"

namespace sizediff {

void add_allowance(const Prospect& prospect, const Share& bytes, Offer& offer) {
  const Ledger& ledger = prospect.ledger;
  const auto piece = std::ranges::find_if(ledger.pieces, [&](const Piece& it) {
    const Owner& owner = ledger.owners[it.owner];
    return (owner.root == Root::Entry || owner.kind == OwnerKind::Unowned) &&
           ledger.size_in(it, Measure::Load) > 0 && ledger.size_in(it, Measure::Ram) == 0;
  });
  if (piece == ledger.pieces.end()) return;
  const double size = piece->size;
  offer.trims.push_back(
      {prospect.index_of(*piece), {bytes.low / size, bytes.likely / size, bytes.high / size}});
}

}  // namespace sizediff

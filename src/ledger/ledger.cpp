#include "ledger/ledger.h"

namespace sizediff {

std::optional<std::int64_t> total(const Ledger& ledger, Measure measure) {
  if (!ledger.provenance.measures.has(measure)) return std::nullopt;
  std::int64_t sum = 0;
  for (const Piece& piece : ledger.pieces) sum += ledger.size_in(piece, measure);
  return sum;
}

}  // namespace sizediff

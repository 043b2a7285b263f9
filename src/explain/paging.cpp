#include "explain/paging.h"

#include <cstdlib>

namespace sizediff {

std::optional<Paging> paging_of(const Ledger& ledger) {
  // A damaged file can claim any alignment.
  constexpr std::uint64_t kLargestPage = std::uint64_t{1} << 32;
  const Provenance& provenance = ledger.provenance;
  if (provenance.page_size == 0 || provenance.page_size > kLargestPage ||
      !provenance.measures.has(Measure::Stripped)) {
    return std::nullopt;
  }
  Paging paging = {static_cast<std::int64_t>(provenance.page_size)};
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Padding && ledger.size_in(piece, Measure::Load) == 0) {
      paging.gaps += ledger.size_in(piece, Measure::Stripped);
    }
  }
  return paging;
}

std::int64_t whole_pages(std::int64_t delta, const Paging& before, const Paging& after) {
  const bool whole = before.page_size == after.page_size && delta % after.page_size == 0;
  return whole ? std::abs(delta) / after.page_size : 0;
}

}  // namespace sizediff

#include "explain/reference_graph.h"

#include <numeric>

namespace sizediff {

ReferenceGraph::ReferenceGraph(const Ledger& ledger)
    : ledger_(ledger), starts_(ledger.owners.size() + 1) {
  for (const Reference& reference : ledger.references) {
    ++starts_[ledger.pieces[reference.from_piece].owner + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

}  // namespace sizediff

// Which owners refer to which.
#pragma once

#include <span>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

class ReferenceGraph {
 public:
  explicit ReferenceGraph(const Ledger& ledger);

  const Ledger& ledger() const { return ledger_; }

  // The references that the pieces of `owner` make.
  std::span<const Reference> from(Index owner) const {
    return std::span(ledger_.references)
        .subspan(starts_[owner], starts_[owner + 1] - starts_[owner]);
  }

 private:
  const Ledger& ledger_;
  std::vector<Index> starts_;
};

// Marks all that `pending` reaches through the references that `follows` accepts, and `pending`.
template <typename Follows>
void mark_reached(const ReferenceGraph& graph, std::vector<Index> pending, const Follows& follows,
                  std::vector<bool>& marks) {
  for (const Index owner : pending) marks[owner] = true;
  while (!pending.empty()) {
    const Index owner = pending.back();
    pending.pop_back();
    for (const Reference& reference : graph.from(owner)) {
      if (marks[reference.to_owner] || !follows(reference)) continue;
      marks[reference.to_owner] = true;
      pending.push_back(reference.to_owner);
    }
  }
}

}  // namespace sizediff

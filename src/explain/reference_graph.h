// Which owners refer to which, and the shortest chains of references between them.
#pragma once

#include <span>
#include <string>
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

  // The entry point first, then initialisers, then exported symbols.
  std::vector<Index> roots() const;

 private:
  const Ledger& ledger_;
  std::vector<Index> starts_;
};

// The shortest way from any of `starts` to each owner. Of equal ways, the earlier start's wins.
class ShortestChains {
 public:
  ShortestChains(const ReferenceGraph& graph, std::span<const Index> starts);

  bool reaches(Index owner) const { return previous_[owner] != kNoIndex; }
  // The owner before it in its chain; a start's is itself.
  Index previous(Index owner) const { return previous_[owner]; }
  // Every owner that is reached, the nearest first.
  const std::vector<Index>& reached() const { return reached_; }
  // From a start to `owner`, both included; empty where there is no way.
  std::vector<Index> chain_to(Index owner) const;

 private:
  std::vector<Index> previous_;
  std::vector<Index> reached_;
};

// "main -> printf -> _vfprintf_r", with long names shortened.
std::string chain_text(const Ledger& ledger, std::span<const Index> chain);

}  // namespace sizediff

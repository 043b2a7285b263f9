#include "explain/reference_graph.h"

#include <algorithm>
#include <numeric>

#include "explain/why/map_record.h"
#include "names/demangle.h"

namespace sizediff {

ReferenceGraph::ReferenceGraph(const Ledger& ledger)
    : ledger_(ledger), starts_(ledger.owners.size() + 1) {
  for (const Reference& reference : ledger.references) {
    ++starts_[ledger.pieces[reference.from_piece].owner + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

std::vector<Index> ReferenceGraph::roots() const {
  std::vector<Index> roots;
  for (const Root kind : {Root::Entry, Root::Initializer, Root::Handler, Root::VectorTable,
                          Root::InitializerOrHandler, Root::Exported}) {
    for (Index i = 0; i < ledger_.owners.size(); ++i) {
      if (ledger_.owners[i].root == kind) roots.push_back(i);
    }
  }
  return roots;
}

ShortestChains::ShortestChains(const ReferenceGraph& graph, std::span<const Index> starts)
    : previous_(graph.ledger().owners.size(), kNoIndex) {
  const auto reach = [&](Index owner, Index from) {
    if (reaches(owner)) return;
    previous_[owner] = from;
    reached_.push_back(owner);
  };
  for (const Index start : starts) reach(start, start);
  for (std::size_t next = 0; next < reached_.size(); ++next) {
    const Index owner = reached_[next];
    for (const Reference& reference : graph.from(owner)) reach(reference.to_owner, owner);
  }
}

std::vector<Index> ShortestChains::chain_to(Index owner) const {
  if (!reaches(owner)) return {};
  std::vector<Index> chain = {owner};
  while (previous_[chain.back()] != chain.back()) chain.push_back(previous_[chain.back()]);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

std::string chain_text(const Ledger& ledger, std::span<const Index> chain) {
  constexpr std::size_t kWidestName = 60;
  std::string text;
  for (const Index owner : chain) {
    if (!text.empty()) text += " -> ";
    text += shortened(linked_name(ledger, owner), kWidestName);
  }
  return text;
}

}  // namespace sizediff

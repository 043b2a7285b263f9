#include "explain/retention.h"

namespace sizediff {

Retention::Retention(const ReferenceGraph& graph) : graph_(graph), anchors_(graph.roots()) {
  const Ledger& ledger = graph.ledger();
  std::vector<bool> reached(ledger.owners.size());
  mark_reached(graph, anchors_, kEveryReference, reached);
  std::vector<bool> referred(ledger.owners.size());
  for (const Reference& reference : ledger.references) {
    if (ledger.pieces[reference.from_piece].owner != reference.to_owner) {
      referred[reference.to_owner] = true;
    }
  }
  // First what nothing refers to; what is left after that lies in or behind a cycle.
  for (const bool in_cycles : {false, true}) {
    for (Index owner = 0; owner < ledger.owners.size(); ++owner) {
      if (reached[owner] || referred[owner] != in_cycles) continue;
      anchors_.push_back(owner);
      reached[owner] = true;
      if (!graph.from(owner).empty()) mark_reached(graph, {owner}, kEveryReference, reached);
    }
  }
}

std::vector<bool> Retention::still_reached(std::span<const Index> cuts) const {
  std::vector<bool> reached(graph_.ledger().owners.size());
  mark_reached(
      graph_, anchors_,
      [&](const Reference& reference) { return cuts[reference.from_piece] == kStays; }, reached);
  return reached;
}

std::vector<Index> Retention::freed_by(std::span<const Index> cuts) const {
  const Ledger& ledger = graph_.ledger();
  const std::vector<bool> stays = still_reached(cuts);

  // A claim goes from kStays to a cut and from there to kSeveralCuts, so each is passed on twice at
  // most.
  std::vector<Index> claims(ledger.owners.size(), kStays);
  std::vector<Index> pending;
  const auto claim = [&](Index owner, Index cut) {
    if (stays[owner] || claims[owner] == cut || claims[owner] == kSeveralCuts) return;
    claims[owner] = claims[owner] == kStays ? cut : kSeveralCuts;
    pending.push_back(owner);
  };
  for (const Reference& reference : ledger.references) {
    if (stays[ledger.pieces[reference.from_piece].owner]) {
      claim(reference.to_owner, cuts[reference.from_piece]);
    }
  }
  while (!pending.empty()) {
    const Index owner = pending.back();
    pending.pop_back();
    for (const Reference& reference : graph_.from(owner)) claim(reference.to_owner, claims[owner]);
  }

  std::vector<Index> freed(cuts.begin(), cuts.end());
  for (Index i = 0; i < freed.size(); ++i) {
    const Index claimed = claims[ledger.pieces[i].owner];
    if (claimed != kStays && (claimed != kSeveralCuts || freed[i] == kStays)) freed[i] = claimed;
  }
  return freed;
}

std::int64_t freed_bytes(const Ledger& ledger, std::span<const Index> freed, Measure measure) {
  std::int64_t bytes = 0;
  for (Index i = 0; i < freed.size(); ++i) {
    if (freed[i] != kStays) bytes += ledger.size_in(ledger.pieces[i], measure);
  }
  return bytes;
}

}  // namespace sizediff

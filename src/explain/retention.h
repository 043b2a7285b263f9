// What a build would lose with some of its pieces: those, and all that they dominate in the
// reference graph, which is all that the roots reach only through them. A dominator tree answers
// this for one node. Operators, objects and dtype cases are sets of pieces, so the dominated part
// is found by walking the graph without them, which takes one pass.
#pragma once

#include <span>
#include <vector>

#include "explain/reference_graph.h"

namespace sizediff {

// For each owner, whether another refers to it.
std::vector<bool> referred_to(const Ledger& ledger);

// A piece that stays, and one that goes only if several cuts are all made.
inline constexpr Index kStays = kNoIndex;
inline constexpr Index kSeveralCuts = kNoIndex - 1;

// The graph's roots, less the instances of templates that a shared library exports only because its
// own code uses them: a compiler emits none that has lost its last user. The ledger does not say
// which symbols are weak, so names tell.
std::vector<Index> lasting_roots(const ReferenceGraph& graph);

// What the hash and version tables of the dynamic symbols, which no symbol owns, would shrink by
// without the pieces that `freed` flags.
std::int64_t freed_in_lookup_tables(const Ledger& ledger, const std::vector<bool>& freed,
                                    Measure measure);

class Retention {
 public:
  explicit Retention(const ReferenceGraph& graph);

  // `cuts` gives each piece the number of the cut that takes it out, or kStays. The result adds the
  // pieces that go with each cut.
  std::vector<Index> freed_by(std::span<const Index> cuts) const;

  // The same for one cut, of the pieces for which `is_cut(piece)` holds.
  template <typename IsCut>
  std::vector<Index> freed_with(const IsCut& is_cut) const {
    const std::vector<Piece>& pieces = graph_.ledger().pieces;
    std::vector<Index> cuts(pieces.size(), kStays);
    for (Index i = 0; i < pieces.size(); ++i) {
      if (is_cut(i)) cuts[i] = 0;
    }
    return freed_by(cuts);
  }

 private:
  std::vector<bool> still_reached(std::span<const Index> cuts) const;

  const ReferenceGraph& graph_;
  // The roots, and whatever is linked for a reason that the graph does not show.
  std::vector<Index> anchors_;
};

// The size of the pieces that do not stay.
std::int64_t freed_bytes(const Ledger& ledger, std::span<const Index> freed, Measure measure);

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

inline constexpr auto kEveryReference = [](const Reference&) { return true; };

}  // namespace sizediff

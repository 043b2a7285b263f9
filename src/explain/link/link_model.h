// The one answer to "what would go": a link that is run again on paper, without some of the build.
#pragma once

#include <span>
#include <vector>

#include "explain/link/holds.h"
#include "explain/link/saving.h"

namespace sizediff {

// A change to a build, by indices into its ledger. For several together, join their lists.
struct Cut {
  // Taken out of the source, with the references that they make: a dtype's cases, an operator.
  std::vector<Index> pieces;
  // Owners that nothing refers to any more. They are taken out of the source too, unless they are
  // the toolchain's own.
  std::vector<Index> symbols;
  std::vector<Index> references;
  std::vector<Index> objects;
  // The user's own code gets -ffunction-sections and -fdata-sections, and the link --gc-sections.
  bool sweeps = false;
  // Owners that the user's code no longer refers to. The toolchain's libraries still may.
  std::vector<Index> unused;
  // Exports that become local, and so stay only where they are used.
  std::vector<Index> hidden;
  // Owners that gain a user, and so stay.
  std::vector<Index> needed;
};

// What goes only with several causes together.
inline constexpr Index kSeveralCauses = kNoIndex - 1;

class LinkModel {
 public:
  explicit LinkModel(const Ledger& ledger) : holds_(ledger) {}

  const Ledger& ledger() const { return holds_.ledger(); }
  const Holds& holds() const { return holds_; }

  // One pass over the graph, however large the cut.
  Saving without(const Cut& cut) const;

  // `causes` gives the pieces of a cut a number each, and the others kNoIndex. These two pass the
  // numbers on to all that goes, and give one for each node, or for each piece.
  std::vector<Index> causes_of_nodes(const Saving& saving, std::span<const Index> causes) const;
  std::vector<Index> causes_of_pieces(const Saving& saving, std::span<const Index> causes) const;

 private:
  Holds holds_;
  // For each node, how sure it is to stay in the build as it is. Made on the first question.
  mutable std::vector<Fate> uncut_;
};

}  // namespace sizediff

// What the linker would leave out if some pieces, and the references to them, were gone.
//
// References alone do not tell. A linker keeps or drops an input section whole, and without
// --gc-sections an archive member. A C library is often compiled with one section of code to a
// member, so it is full of functions that nothing calls: they, and all that they call, come and go
// with their neighbours. The ledger does not have input sections. What an object has in one output
// section, here a share, stands in for them.
#pragma once

#include <span>
#include <vector>

#include "explain/reference_graph.h"
#include "explain/why/starts.h"

namespace sizediff {

struct Saving {
  // A flag for each piece.
  std::vector<bool> freed;
  // Further pieces that the cut reaches, and that stay only for the sake of something whose own
  // reason to be linked is not known.
  std::vector<bool> doubtful;
};

class Relink {
 public:
  Relink(const ReferenceGraph& graph, std::span<const Start> starts);

  // `cut` has a flag for each piece.
  Saving without(const std::vector<bool>& cut) const;

  // Whether some function is linked for a reason that is not known.
  bool has_unexplained_code() const;

 private:
  struct Share {
    // Those that stay as long as any of the share does.
    std::vector<Index> followers;
    bool has_start = false;
    bool is_referred_to = false;
  };
  class Walk;

  void find_shares();
  std::vector<Index> tie_owners(std::span<const Start> starts, const std::vector<bool>& referred);
  void anchor_the_rest(std::span<const Index> loose, const std::vector<bool>& referred);

  const ReferenceGraph& graph_;
  const Ledger& ledger_;
  // For each owner; kNoIndex for strings and where the object is not known.
  std::vector<Index> share_of_;
  std::vector<Share> shares_;
  // For each object, those that stay as long as any of it does.
  std::vector<std::vector<Index>> object_followers_;
  // For each owner: see heads_of_sets.
  std::vector<bool> heads_set_;
  std::vector<Index> roots_;
  // Linked for a reason that is not known, and so taken to stay.
  std::vector<Index> anchors_;
};

}  // namespace sizediff

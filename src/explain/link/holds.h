// What keeps each thing in a link, as a graph.
//
// A linker decides twice. It takes an archive's member if any file that it has taken refers to it,
// used or not. Then, with --gc-sections, it keeps the input sections that the roots reach. So the
// nodes are the owners, their input sections, and two for each object: it is taken, and it is used.
// The ledger's references are edges too, and are not copied.
#pragma once

#include <span>
#include <vector>

#include "explain/reference_graph.h"

namespace sizediff {

enum class Bond : std::uint8_t {
  Reference,  // `via` is the ledger's reference
  Weak,       // the same, but it counts only where the target's member is taken anyway
  Tie,        // see Ledger::ties
  Root,
  Part,     // an owner has its input section and its object, and an object its loose bytes
  Section,  // an input section has each of its owners
  Unswept,  // without --gc-sections an object has each of its owners
  Emitted,  // an object has the instances that it exports
  Pull,     // an object has a member taken; `via` is the reference
  Record,   // the same by the map's word alone; `via` is the owner that was asked for, if any is
            // left
  Guess,    // nothing is seen to keep the target, and this is the likeliest thing to
};

struct Hold {
  Index from = 0;
  Index to = 0;
  Bond bond = Bond::Part;
  Index via = kNoIndex;
};

class Holds {
 public:
  explicit Holds(const Ledger& ledger);

  const ReferenceGraph& graph() const { return graph_; }
  const Ledger& ledger() const { return graph_.ledger(); }

  // Owners keep their numbers. The last node stands for the link itself.
  Index section(Index input_section) const { return owners_.size() + input_section; }
  Index taken(Index object) const { return first_object_ + 2 * object; }
  Index used(Index object) const { return taken(object) + 1; }
  Index start() const { return taken(static_cast<Index>(ledger().objects.size())); }
  bool is_owner(Index node) const { return node < owners_.size(); }

  struct Traits {
    Root root = Root::None;
    bool is_referred_to : 1 = false;
    // Its user does not compile it, so can only stop using it.
    bool is_prebuilt : 1 = false;
    // It needs its object. A merged string or an inline function would come from any other.
    bool is_unique : 1 = false;
    bool shares_section : 1 = false;
    // It would have a section of its own, which no linker script keeps, if compiled for that.
    bool is_sweepable : 1 = false;
  };
  const Traits& traits(Index owner) const { return owners_[owner]; }

  // Those that were guessed, from what and to what.
  std::span<const Hold> guesses() const { return guesses_; }

  // Calls `visit(hold)` for each that starts at the node.
  template <typename Visit>
  void for_each(Index node, const Visit& visit) const {
    for (Index i = first_[node]; i < first_[node + 1]; ++i) visit(holds_[i]);
    if (!is_owner(node)) return;
    for (const Reference& reference : graph_.from(node)) {
      const auto index = static_cast<Index>(&reference - ledger().references.data());
      if (is_false_[index]) continue;
      visit(Hold{node, reference.to_owner, is_weak_[index] ? Bond::Weak : Bond::Reference, index});
    }
    const Owner& owner = ledger().owners[node];
    if (owners_[node].shares_section) visit(Hold{node, section(owner.input_section)});
    if (owner.object == kNoIndex || owner.kind > OwnerKind::Variable) return;
    visit(Hold{node, used(owner.object)});
    if (owners_[node].is_unique) visit(Hold{node, taken(owner.object)});
  }

 private:
  class Builder;

  ReferenceGraph graph_;
  std::vector<Traits> owners_;
  Index first_object_;
  // For each reference.
  std::vector<bool> is_weak_;
  std::vector<bool> is_false_;
  // Sorted by their start, and where each node's begin.
  std::vector<Hold> holds_;
  std::vector<Index> first_;
  std::vector<Hold> guesses_;
};

// Whether the link is known to keep all of each object that it takes.
inline bool keeps_unused(const Provenance& build) {
  return build.lists_discarded && !build.removes_unused;
}

}  // namespace sizediff

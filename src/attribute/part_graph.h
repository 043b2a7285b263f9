// Who refers to whom. A part is the least that gets a label of its own: a zone of a function, or
// the whole of anything else. Links go from parts to entities.
#pragma once

#include <span>
#include <vector>

#include "attribute/ambiguous_addresses.h"
#include "attribute/label.h"
#include "code/code_graph.h"
#include "code/layout/layout.h"

namespace sizediff {

struct Link {
  Index to = 0;
  // From the start of the entity, for a reference into a variable or a string; stops at 65,535.
  std::uint16_t offset = 0;
  Access access = Access::Pointer;
  // As in SeenReference.
  bool is_derived = false;
};

// `target` lies in the entity, or in what serves it.
Link link_to(const Layout& layout, Index entity, Address target, Access access = Access::Pointer);

class PartGraph {
 public:
  PartGraph(const Memory& memory, const Layout& layout, const CodeGraph& code,
            std::span<const Pointer> pointers, const EndMarkers& markers = {});

  Index entity_count() const { return static_cast<Index>(first_part_.size() - 1); }
  Index part_count() const { return first_part_.back(); }
  // An entity's parts are numbered from this, in the order of its zones, up to the next entity's.
  Index first_part(Index entity) const { return first_part_[entity]; }

  // In the order of the code or the data.
  std::span<const Link> links_of_part(Index part) const { return links(part, part + 1); }
  std::span<const Link> links_of(Index entity) const {
    return links(first_part_[entity], first_part_[entity + 1]);
  }

  // Whether another entity refers to it.
  bool is_referred_to(Index entity) const { return referrer_[entity] != kNoIndex; }
  // Whether the program starts there, or bytes without an owner point to it.
  bool is_pinned(Index entity) const { return pinned_[entity]; }
  // The one entity that refers to it, or kNoIndex.
  Index sole_referrer(Index entity) const {
    return referrer_[entity] != kSeveral && !pinned_[entity] ? referrer_[entity] : kNoIndex;
  }

  // Every entity, each before those that it refers to, as far as cycles allow.
  std::span<const Index> order() const { return order_; }

 private:
  static constexpr Index kSeveral = kNoIndex - 1;
  struct DataLink {
    Index from;
    Link link;
  };

  std::span<const Link> links(Index first, Index end) const {
    return {links_.data() + first_link_[first], links_.data() + first_link_[end]};
  }
  std::vector<DataLink> find_data_links(const Memory& memory, const Layout& layout,
                                        const CodeGraph& code, std::span<const Pointer> pointers);
  void add_links(const Image& image, const Layout& layout, const CodeGraph& code,
                 std::span<const DataLink> data_links);
  void drop_links_to_tails(const Layout& layout);
  void drop_links_to_ends(const Layout& layout, const EndMarkers& markers);
  // Takes a flag for each link.
  void drop_links(const std::vector<bool>& dropped);
  void find_referrers(const Image& image, const Layout& layout);
  void sort_entities();

  std::vector<Index> first_part_;
  std::vector<Index> first_link_;
  std::vector<Link> links_;
  std::vector<bool> pinned_;
  std::vector<Index> referrer_;
  std::vector<Index> order_;
};

}  // namespace sizediff

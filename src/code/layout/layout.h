// Who owns which range. The image's claims overlap and leave gaps; here each range gets one owner,
// whatever order the claims came in.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "code/layout/owner_kind.h"
#include "code/layout/placements.h"
#include "code/memory/address_index.h"
#include "code/memory/extent.h"
#include "code/memory/memory.h"

namespace sizediff {

// An owner-to-be. It keeps its index in the ledger.
struct Entity {
  // A symbol's name, or a string's characters.
  std::string_view name;
  Address address = 0;
  Index object = kNoIndex;
  // In Image::texts.
  Text source = Text::Empty;
  OwnerKind kind = OwnerKind::Function;
  bool exported = false;
  bool local = false;
  bool weak = false;
  bool hidden = false;
  // It has no symbol, and its end is only inferred from calls: it may hold further functions.
  bool open_ended = false;
};

struct EntityAlias {
  Index entity = 0;
  std::string_view name;
};

class Layout {
 public:
  std::vector<Entity> entities;
  // Sorted by entity.
  std::vector<EntityAlias> aliases;

  Index add(const Entity& entity) {
    entities.push_back(entity);
    return static_cast<Index>(entities.size() - 1);
  }

  // `more` overlap neither each other nor the extents so far.
  void add_extents(std::vector<Extent> more, const Memory& memory);

  // Sorted by section and address.
  std::span<const Extent> extents() const { return extents_; }
  std::span<const Extent> extents_in(Index section) const;

  // Null where a mapped address has no extent.
  const Extent* extent_at(Address address) const {
    const Index found = index_.at_or_below(address);
    if (found == kNoIndex) return nullptr;
    const Extent& extent = extents_[by_address_[found]];
    return address - extent.address < extent.size ? &extent : nullptr;
  }
  Index entity_at(Address address) const {
    const Extent* extent = extent_at(address);
    return extent != nullptr ? extent->entity : kNoIndex;
  }

  // Calls `visit(start, end)` for each range of the section that has no extent.
  template <typename Visit>
  void for_each_gap(const Image& image, Index section, const Visit& visit) const {
    Address at = image.sections[section].address;
    const Address end = at + image.sections[section].size;
    for (const Extent& extent : extents_in(section)) {
      if (extent.address > at) visit(at, extent.address);
      at = extent.end();
    }
    if (at < end) visit(at, end);
  }

 private:
  std::vector<Extent> extents_;
  std::vector<Index> by_address_;
  AddressIndex index_;
};

// Functions, variables and imports. Nameless data is laid out later, when references have shown
// where it starts.
Layout lay_out(const Memory& memory, const Placements& placements, std::vector<Symbol> symbols,
               std::vector<AddressRange> unwound_ranges);

}  // namespace sizediff

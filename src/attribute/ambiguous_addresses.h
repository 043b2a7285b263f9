// Addresses that do not always stand for what lies there.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

// A linker script marks the end of a list with a symbol, which has the address of whatever is next.
class EndMarkers {
 public:
  EndMarkers() = default;
  EndMarkers(const Image& image, std::span<const Symbol> symbols);

  bool is_end(Address address) const { return ends_.contains(address); }
  // Whether the two addresses mark the start and the end of one list.
  bool bound_a_list(Address start, Address end) const;

 private:
  // Each with the section of the list.
  std::set<std::pair<Address, Index>> starts_;
  std::multimap<Address, Index> ends_;
};

// Overlays take turns at one address, and a layout finds only the first of them there.
class SharedAddresses {
 public:
  SharedAddresses(const Image& image, const Layout& layout);

  bool cover(Address address) const;
  // What `from` means by an address at which the layout has `found`; kNoIndex where that is open.
  Index resolve(Index from, Address target, Index found) const;

 private:
  const Layout& layout_;
  std::vector<AddressRange> ranges_;
  // The entities of the other overlays.
  std::multimap<Address, Index> hidden_;
};

}  // namespace sizediff

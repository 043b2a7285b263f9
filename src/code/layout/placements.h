// Which input section, and so which object, each address lies in.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "read/image.h"

namespace sizediff {

template <typename Range>
bool is_placed_before(const Range& a, const Range& b) {
  return std::tie(a.section, a.address) < std::tie(b.section, b.address);
}

// An image's input sections, sorted by section and address.
class Placements {
 public:
  explicit Placements(const Image& image);

  // Those of `section` that end above `address`.
  std::span<const InputSection> from(Index section, Address address) const;
  const InputSection* at(Index section, Address address) const;
  Index object_at(Index section, Address address) const;

  // Calls `visit(start, end, input section or null)` for each stretch of the range.
  template <typename Visit>
  void split(Index section, Address start, Address end, const Visit& visit) const {
    for (const InputSection& input : from(section, start)) {
      if (input.address >= end) break;
      if (input.address > start) visit(start, input.address, nullptr);
      start = std::max(start, input.address);
      const Address stop = std::min(end, input.address + input.size);
      visit(start, stop, &input);
      start = stop;
    }
    if (start < end) visit(start, end, nullptr);
  }

 private:
  const Image& image_;
  std::vector<InputSection> inputs_;
  // Where each section's start, and one more entry for the end.
  std::vector<Index> first_;
};

}  // namespace sizediff

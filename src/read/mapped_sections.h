// Finds an image's mapped sections by address, while a reader is still filling the image.
#pragma once

#include <optional>
#include <vector>

#include "read/image.h"

namespace sizediff {

class MappedSections {
 public:
  // Of those that the image has now, from the section `first` on.
  explicit MappedSections(const Image& image, Index first = 0);

  // kNoIndex, or null, where there is none.
  Index index_at(Address address) const;
  const Section* at(Address address) const;
  bool is_code(Address address) const;
  // Up to the end of their section.
  Bytes bytes_from(Address address) const;
  // The little-endian number that the file holds there, if it holds one.
  std::optional<std::uint64_t> number_at(Address address, unsigned size) const;

  // No two overlap, and none passes the last address.
  bool are_apart() const;

 private:
  const Image& image_;
  std::vector<Index> by_address_;
};

// Makes a section of its own, with the same name, of what lies from `address` on. Gives its index.
Index split_section(Image& image, Index section, Address address);

}  // namespace sizediff

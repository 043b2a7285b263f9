// Accounts for every byte of a file whose headers say where each part lies.
#pragma once

#include <string_view>
#include <vector>

#include "read/image.h"

namespace sizediff {

// A table that has no address in the program. Only its size is real: each entry that a reader gives
// to a symbol takes the next of its bytes.
class Table {
 public:
  Table() = default;
  // Adds it to the image as a section, unless it is empty.
  Table(Image& image, std::string_view name, std::uint64_t size, MeasureSet measures,
        Purpose purpose = Purpose::Custom, Content content = Content::Metadata);

  // Gives bytes to what lies at an address, as long as it has any left.
  void give(std::uint64_t size, Address serves);

 private:
  Image* image_ = nullptr;
  Index section_ = kNoIndex;
  std::uint64_t given_ = 0;
  std::uint64_t size_ = 0;
};

class FileCover {
 public:
  explicit FileCover(Bytes file) : file_(file) {}

  // `what` lives as long as the cover. Throws Damage if the range passes the end of the file.
  Bytes claim(std::string_view what, std::uint64_t offset, std::uint64_t size);

  // Adds the gaps as padding, and what follows both the claims and `end` as appended data. Throws
  // Damage if two claims overlap.
  void finish(std::uint64_t end, MeasureSet measures, Image& image);

 private:
  struct Claim {
    std::string_view what;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  Bytes file_;
  std::vector<Claim> claims_;
};

}  // namespace sizediff

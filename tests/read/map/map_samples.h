// A short map in each dialect, and ways to look at what the reader made of one.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "read/image.h"

namespace sizediff::test {

struct MapSample {
  std::string_view name;
  std::string_view text;
};

std::span<const MapSample> map_samples();
std::string map_sample(std::string_view name);

// Reads `text` as the file x.map, and checks what holds of every image: each claim lies within its
// section, and no two input sections overlap.
Image read_map_text(std::string text);

// `text` with the first `from` changed; the test fails if there is none.
std::string replaced(std::string text, std::string_view from, std::string_view to);

// Of all its input sections.
std::uint64_t bytes_of_object(const Image& image, std::string_view label);
const Object& object_labelled(const Image& image, std::string_view label);
const Region& region_named(const Image& image, std::string_view name);

// All that a report could show of the image, as text.
std::string everything_in(const Image& image);

}  // namespace sizediff::test

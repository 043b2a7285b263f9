// Memory regions: which sections they store and run, and how full they are.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "read/image.h"

namespace sizediff {

// From --region's NAME=ORIGIN:LENGTH, such as FLASH=0x08000000:512K. Throws Error.
Region parse_region(std::string_view text);

// Sets provenance.regions, and each section's stored_in and runs_in. `load_addresses` has one entry
// per section: where its bytes are stored, which is its address unless a loader copies it.
// Does nothing if the image has regions already, as it has after add_map of a map with some.
void add_regions(Image& image, std::span<const Region> regions,
                 std::span<const Address> load_addresses);

}  // namespace sizediff

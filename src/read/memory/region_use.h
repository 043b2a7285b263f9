// Which memory regions store and run each section, and how full they are.
#pragma once

#include <span>

#include "read/image.h"

namespace sizediff {

// Sets provenance.regions, and each section's stored_in and runs_in. Warns where a map alone leaves
// a section's region open.
void fill_regions(Image& image, std::span<const Region> regions);

// The first that holds the address, or kNoIndex.
Index region_at(std::span<const Region> regions, Address address);

// False for .tbss, of which each thread has its own, and for what is not part of the program.
bool takes_addresses(const Section& section);

}  // namespace sizediff

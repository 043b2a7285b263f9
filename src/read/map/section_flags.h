// The maps of GNU ld, gold, lld and mold do not say which sections are loaded, which store their
// bytes and which are writable. Names, addresses and the rows inside them mostly do. What they
// leave open is taken from a linked file of the same project, or else guessed and marked as in
// doubt.
#pragma once

#include <span>

#include "read/map/parsed_map.h"
#include "read/read_build.h"

namespace sizediff {

// A section that starts a memory region, this far or more past the end of the section before it,
// was put there by the script and not by its alignment.
inline constexpr std::uint64_t kUsualGap = 32;

// Sets `allocated`, `stored`, `writable`, `reservation`, `in_doubt` and `content` of each section,
// and warns of the doubts.
void infer_section_flags(ParsedMap& map, std::span<const Region> regions,
                         const KnownSections& known);

}  // namespace sizediff

// The maps of GNU ld, gold, lld and mold do not say which sections are loaded, which store their
// bytes and which are writable. Names, addresses and the rows inside them nearly always do.
#pragma once

#include "read/map/parsed_map.h"

namespace sizediff {

// A section that starts a memory region, this far or more past the end of the section before it,
// was put there by the script and not by its alignment.
inline constexpr std::uint64_t kUsualGap = 32;

// Sets `allocated`, `stored`, `writable` and `content` of each section.
void infer_section_flags(ParsedMap& map);

}  // namespace sizediff

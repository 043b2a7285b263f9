// From a file to what its map says.
#pragma once

#include "read/map/parsed_map.h"

namespace sizediff {

// Whether plain text holds a map, or the start of one.
bool holds_map(std::string_view text);

// Throws Error if the file is no map, is past a limit, or has no section.
ParsedMap parse_map(const InputFile& file);

}  // namespace sizediff

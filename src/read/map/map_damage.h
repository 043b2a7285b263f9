// Telling the user what a damaged map leaves out.
#pragma once

#include <string_view>

#include "read/map/parsed_map.h"

namespace sizediff {

std::int64_t line_count(std::string_view text);

// Adds a warning if the map is cut short, has lines that were not understood, or has lost some.
void warn_of_damage(ParsedMap& map, std::string_view text);

}  // namespace sizediff

// Whether a map is that of an ELF file. A stale map would put the right bytes under the wrong
// names, so it is refused; what tools do to a file after the link must not count against it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "read/image.h"
#include "read/map/parsed_map.h"

namespace sizediff {

SectionFinder finder_of(const Image& image);

// For each section of the map, the ELF file's section that holds it; kNoIndex where none does.
std::vector<Index> pair_sections(const ParsedMap& map, const Image& image);

// The first symbol that the two have at different places, as a clause. `file` is its word for the
// image's.
std::optional<std::string> symbol_difference(std::span<const Symbol> listed, const Image& image,
                                             std::string_view file);

// The first difference, as a clause: ".text is 8 bytes in the map and 12 in the ELF".
// `symbols` are the map's, with the image's sections.
std::optional<std::string> first_difference(const ParsedMap& map, std::span<const Index> partners,
                                            std::span<const Symbol> symbols, const Image& image);

}  // namespace sizediff

// Linker maps, of any dialect and however they were saved (gzip, UTF-16, CRLF, under a build log).
#pragma once

#include "base/input_file.h"
#include "read/image.h"
#include "read/read_build.h"

namespace sizediff {

// By its content. Never throws.
bool looks_like_map(const InputFile& file);

// All that a map tells by itself. The regions are the map's, or else those of `paths`.
Image read_map_alone(const InputFile& map, const BuildPaths& paths,
                     const KnownSections& known = {});

// What a linked file's image knows of its sections, and its map may not.
KnownSections known_sections_of(const Image& image);

// Adds the map's objects, input sections, regions and linker to a linked file's image, and its
// symbols where provenance.detail.symbol_table is false. Call it once the image has its sections,
// symbols and unwound ranges. Throws Error if the file is no map, or the map of another build.
// A reader of another format gives `fit`, which moves the map to the file's addresses, and gives
// the first difference between their sections as a clause.
struct ParsedMap;
using MapFit = std::function<std::optional<std::string>(ParsedMap&)>;
void add_map(Image& image, const InputFile& map, const BuildPaths& paths, const MapFit& fit = {});

}  // namespace sizediff

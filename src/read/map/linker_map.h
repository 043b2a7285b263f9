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

// Adds the map's objects, input sections, regions and linker to an ELF file's image, and its
// symbols where provenance.detail.symbol_table is false. Call it once the image has its sections,
// symbols and unwound ranges. Throws Error if the file is no map, or the map of another build.
void add_map(Image& image, const InputFile& map, const BuildPaths& paths);

}  // namespace sizediff

// Finding a linked file's map by its name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "read/read_build.h"

namespace sizediff {

// For x.elf: x.elf.map and x.map, in either case and gzipped or not.
std::vector<std::string> places_beside(const std::string& path);
// One of those. Each slice of a Mach-O file has its own.
std::string xcodes_map_of(const std::string& path, Processor processor);

// The first of those that is a linker map, and not a version script, say. Throws Error for a
// damaged gzip file.
std::optional<InputFile> find_map_beside(const BuildPaths& build);

// The map that the user named, or else the one beside the build.
std::optional<InputFile> open_map(const BuildPaths& build);

}  // namespace sizediff

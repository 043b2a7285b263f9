// The files that lie beside a build and belong to it.
#pragma once

#include <optional>
#include <string>

#include "base/input_file.h"

namespace sizediff {

// Nothing unless it is a regular file that can be read: opening a pipe or a device could block.
std::optional<InputFile> open_if_regular(const std::string& path);

// For x.elf: x.elf.map or x.map, in either case and gzipped or not. A file of that name that is no
// linker map, such as a version script, is passed over. Throws Error for a damaged gzip file.
std::optional<InputFile> find_map_beside(const std::string& path);

}  // namespace sizediff

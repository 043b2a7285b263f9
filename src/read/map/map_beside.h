// Finding a linked file's map by its name.
#pragma once

#include <optional>
#include <string>

#include "base/input_file.h"

namespace sizediff {

// For x.elf: x.elf.map or x.map, in either case and gzipped or not. A file of that name that is no
// linker map, such as a version script, is passed over. Throws Error for a damaged gzip file.
std::optional<InputFile> find_map_beside(const std::string& path);

}  // namespace sizediff

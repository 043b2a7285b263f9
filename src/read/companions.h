// Opening a file that the user did not name: a map, a debug file or a thin archive's member.
#pragma once

#include <optional>
#include <string>

#include "base/input_file.h"

namespace sizediff {

struct BuildPaths;

// In the build's package, where it lies in one. On disk, nothing unless it is a regular file that
// can be read: opening a pipe or a device could block.
std::optional<InputFile> open_companion(const BuildPaths& build, const std::string& path);

}  // namespace sizediff

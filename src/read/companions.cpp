#include "read/companions.h"

#include <filesystem>

#include "read/read_build.h"
#include "sizediff/error.h"

namespace sizediff {

std::optional<InputFile> open_companion(const BuildPaths& build, const std::string& path) {
  if (build.open_neighbour) return build.open_neighbour(path);
  std::error_code unknown;
  // The files of /proc have no size, and some never end.
  if (!std::filesystem::is_regular_file(path, unknown) ||
      std::filesystem::file_size(path, unknown) == 0) {
    return std::nullopt;
  }
  try {
    return InputFile::open(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace sizediff

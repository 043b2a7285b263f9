#include "read/companions.h"

#include <filesystem>

#include "sizediff/error.h"

namespace sizediff {

std::optional<InputFile> open_if_regular(const std::string& path) {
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

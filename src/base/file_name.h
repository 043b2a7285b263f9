// Paths in maps and debug info may be another system's.
#pragma once

#include <string_view>

namespace sizediff {

// What follows the last separator of either kind.
inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.find_last_of("/\\") + 1);
}

}  // namespace sizediff

// A file that the build compiles in; see sizediff_embed in cmake/Stage.cmake.
#pragma once

#include <span>
#include <string_view>

namespace sizediff {

struct EmbeddedFile {
  std::string_view name;
  std::string_view contents;
};

}  // namespace sizediff

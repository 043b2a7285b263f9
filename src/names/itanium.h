// Names mangled by the Itanium C++ ABI, which all but Microsoft's compilers follow.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "names/outline.h"

namespace sizediff {

inline bool is_itanium(std::string_view name) {
  return name.starts_with("_Z") || name.starts_with("__Z") || name.starts_with("___Z");
}

std::optional<std::string> demangle_itanium(std::string_view name);

// From the syntax tree, without printing the name. Null where LLVM cannot read it.
Outline* itanium_outline(std::string_view name);

}  // namespace sizediff

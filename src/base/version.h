#pragma once

#include <string_view>

namespace sizediff {

// As in CMakeLists.txt.
std::string_view version();

}  // namespace sizediff

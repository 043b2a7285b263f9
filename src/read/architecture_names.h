// The labels of the dimension `architecture`, and how people spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sizediff {

// "AArch64" for `arm64-v8a`, `arm64` or `aarch64`. A GPU's name and a pattern stay as they are.
// Nothing for a name that no file could have.
std::optional<std::string> architecture_spelt(std::string_view name);

}  // namespace sizediff

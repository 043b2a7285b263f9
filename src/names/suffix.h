// What compilers and linkers append to a name.
#pragma once

#include <string_view>

namespace sizediff {

// `f` for `f.constprop.0.cold`, `f.llvm.123`, `f [clone .isra.0]`, `f (.part.1)` and `f@plt`.
std::string_view without_suffixes(std::string_view name);

}  // namespace sizediff

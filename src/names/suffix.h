// What compilers and linkers append to a name.
#pragma once

#include <string_view>

namespace sizediff {

// `f` for `f.constprop.0.cold`, `f.llvm.123`, `f [clone .isra.0]`, `f (.part.1)` and `f@plt`.
std::string_view without_suffixes(std::string_view name);

// Whether GCC has numbered the name, as it does a function's statics: `count.3`, or `count$3`.
bool is_numbered_static(std::string_view name);

}  // namespace sizediff

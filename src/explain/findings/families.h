// Without a map, a library that comes or goes shows only as thousands of symbols. Their names tell
// which it is: by the outermost namespace, or in C by the prefix.
#pragma once

#include "explain/findings/changes.h"

namespace sizediff {

// "812 symbols in regex_syntax", the largest first. `symbols` are by symbol_key, and sum to about
// `delta`. Nothing where single symbols tell as much, or a map tells more.
std::vector<Evidence> families_of(std::span<const Share> symbols, std::int64_t delta);

}  // namespace sizediff

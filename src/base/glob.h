// Wildcard patterns, as in --filter and budget files.
#pragma once

#include <string_view>

namespace sizediff {

// `*` matches any run of characters and `?` any one. Brackets are plain characters, because labels
// such as [none] hold them.
bool glob_matches(std::string_view pattern, std::string_view text);

}  // namespace sizediff

// A name past one of these limits stays as the file spells it.
#pragma once

#include <cstddef>

namespace sizediff {

inline constexpr std::size_t kLongestMangled = std::size_t{64} << 10;
// Checked against an upper bound, before anything is printed.
inline constexpr std::size_t kLongestDemangled = std::size_t{4} << 20;
// Of the grammar's productions, of which a level of template arguments takes three.
inline constexpr unsigned kDeepestNesting = 512;
// Of the syntax tree, which substitutions make deeper than the name nests.
inline constexpr unsigned kDeepestTree = 1024;

}  // namespace sizediff

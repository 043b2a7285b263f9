// Symbols that cannot be compared one by one, because a name does not say the same in both builds.
// None of them is called new or gone. Each pool counts as one thing that grew or shrank.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "explain/findings/side.h"

namespace sizediff {

enum class Pool : std::uint8_t {
  None,
  // Clang numbers the runs that it outlines anew in each compilation.
  Outlined,
  // With no symbol table, only a map gives names, and one build's leaves out what the other's has:
  // the statics of an object without function sections, or all that -flto made.
  NamedInOneMap,
  // With neither, only exports have names, and one build has hidden most of them.
  ExportedByOne
};

// By owner.
std::vector<Pool> pools_of(const Side& side);

std::string words_for(Pool pool);

}  // namespace sizediff

// Functions, data and error blocks that are further copies of others.
//
// Two functions are the same if their bytes are, without the addresses in them, and they refer to
// things that are the same in turn. What error paths refer to does not count, and all operators'
// names count as one, so a template that is instantiated once per operator is found. Callees are
// classed before their callers. A hash finds the candidate, and comparing confirms it. Where Clang
// has outlined, functions are taken as they were before, and their hash stands for their bytes.
#pragma once

#include <vector>

#include "attribute/attribute.h"

namespace sizediff {

struct ErrorBlocks {
  // The entity whose block the first repeated one repeats.
  Index copy_of = kNoIndex;
  std::uint8_t count = 0;
  std::uint8_t repeated = 0;
};

struct Duplicates {
  // For each entity: the first copy, where it is a further one; else kNoIndex.
  std::vector<Index> copy_of;
  // For each part.
  std::vector<ErrorBlocks> error_blocks;
};

// `keys` has a number for each entity that is the same in every build, so that the same copy is the
// first in all of them.
Duplicates find_duplicates(const Program& program, const Attribution& attribution,
                           const TextPool& texts, std::span<const std::uint64_t> keys);

}  // namespace sizediff

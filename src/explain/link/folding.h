// What a linker's identical code folding would make of a build.
#pragma once

#include <span>
#include <vector>

#include "explain/link/link_model.h"

namespace sizediff {

struct Fold {
  Index copy = 0;
  // The function or constant that would stand for it.
  Index kept = 0;
  // Where only the copy's tables of pointers are like those of the other: their piece.
  Index table = kNoIndex;
};

// As by --icf=all, with a section for each of the user's functions.
std::vector<Fold> find_folds(const LinkModel& link);

// Linkers fold after they remove what is unused, so only the copies themselves go.
// These are their pieces, each with the bytes that it frees.
std::vector<std::pair<Index, std::int64_t>> pieces_folded(const LinkModel& link,
                                                          std::span<const Fold> folds);
std::int64_t bytes_folded(const LinkModel& link, std::span<const Fold> folds);

// The copies that are functions. Their tables fold with them.
std::vector<Index> functions_folded(const Ledger& ledger, std::span<const Fold> folds);

}  // namespace sizediff

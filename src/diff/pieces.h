// Matching the pieces of owners that are known to be the same thing.
#pragma once

#include "diff/matching.h"

namespace sizediff {

// Numbers the new matches from `match_count` on. Pieces with no counterpart are left as they are.
void match_pieces(MatchSide& old_side, Members olds, MatchSide& new_side, Members news,
                  Index& match_count);

}  // namespace sizediff

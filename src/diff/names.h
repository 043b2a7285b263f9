// The rounds of matching that go by names.
#pragma once

#include <cstdint>
#include <vector>

#include "diff/matching.h"

namespace sizediff {

// For each object, a number that it shares with its partner.
std::vector<std::uint64_t> object_keys(const MatchSide& side);

// Joins strings of one text and symbols of one name, then symbols whose names differ only in their
// linkage or their parameters. Statics of different files need more in common than a name.
void join_by_name(Matching& matching);

}  // namespace sizediff

// Matching what has no name and has changed: the functions of a stripped file, and constants.
#pragma once

#include "diff/matching.h"

namespace sizediff {

// Its key says only where it lies.
bool is_nameless(const Owner& owner);

// Run after those with equal contents are joined, as they are the landmarks.
void join_nameless(Matching& matching);

}  // namespace sizediff

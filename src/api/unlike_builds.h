// Telling the user where two builds differ in more than their contents.
#pragma once

#include "api/load.h"

namespace sizediff {

// Whether it has the regions of --region, and none of its own.
bool uses_given_regions(const LoadedBuild& build);

// `own` is the detail that each build has by itself.
std::vector<std::string> unlikeness_of(const LoadedBuild& before, const LoadedBuild& after,
                                       const std::array<Detail, 2>& own);

}  // namespace sizediff

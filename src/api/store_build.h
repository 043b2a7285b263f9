// From a build or a package to its snapshot.
#pragma once

#include <string>
#include <vector>

#include "api/input.h"
#include "rules/rulebook.h"

namespace sizediff {

struct StoredBuild {
  std::string snapshot;
  std::vector<std::string> warnings;
};

StoredBuild store_build(const BuildInput& input, const Rules& rules, bool quick);

}  // namespace sizediff

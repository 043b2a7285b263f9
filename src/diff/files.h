// Which files of two packages are the same thing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/vocabulary.h"
#include "read/package/package.h"

namespace sizediff {

// Either may be kNoIndex.
struct FilePair {
  Index old_member = kNoIndex;
  Index new_member = kNoIndex;
};

// Every member is in one pair. They come in the new package's order, and then those that are gone.
// A file with code is never paired with one without.
std::vector<FilePair> pair_files(const Package& old_package, const Package& new_package);

// Without numbers and hashes: `libgomp.so` for `libgomp-a34b3233.so.1.0.0`.
std::string without_versions(std::string_view name);

}  // namespace sizediff

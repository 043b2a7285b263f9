// A fat, or universal, file holds a Mach-O file or an archive for each of several processors. It is
// opened as a package, whose files are named as `lipo` names the processors. LIEF is not asked, as
// it takes no archives there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.h"

namespace sizediff {

// By its first eight bytes.
bool looks_like_fat_file(Bytes start);

struct FatPart {
  std::string name;
  // One for a slice.
  std::vector<Bytes> stretches;
};

// The slices, and then one part for the header and all padding. Throws Error.
std::vector<FatPart> parts_of_fat_file(const InputFile& file);

// `libx.a` for `out/libx.a`, and for its slice `out/libx.a/arm64`.
std::string_view own_name_of(std::string_view path);

}  // namespace sizediff

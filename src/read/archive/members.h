// The `ar` format, in its GNU, BSD and thin forms.
#pragma once

#include <string>
#include <vector>

#include "base/input_file.h"

namespace sizediff {

struct ArchiveMember {
  // In a thin archive, a path from the archive's folder.
  std::string_view name;
  // Empty in a thin archive.
  Bytes bytes;
  // Its header, a name stored with it, and the byte that pads it to an even size.
  std::uint64_t overhead = 0;
};

// Its parts add up to the file's size.
struct Archive {
  bool thin = false;
  std::vector<ArchiveMember> members;
  std::uint64_t symbol_index = 0;
  // The magic number, the table of long names, and the headers of that table and of the index.
  std::uint64_t overhead = 0;
};

bool looks_like_archive(Bytes bytes);

// Throws Error for a file that is cut short or damaged.
Archive parse_archive(const InputFile& file);

}  // namespace sizediff

// The file that GNU strip would write. It keeps each section where it is within its segment, but
// lays out the segments, the other sections and their names afresh, so the result can even be
// larger than the input. The rules are those of binutils 2.40.
#pragma once

#include <optional>
#include <vector>

#include "read/elf/elf_file.h"

namespace sizediff {

struct StrippedLayout {
  // By ELF index. The table of section names is written anew, and does not count as kept.
  std::vector<bool> kept;
  std::uint64_t program_headers = 0;
  std::uint64_t section_names = 0;
  std::uint64_t section_headers = 0;
  std::uint64_t padding = 0;
};

// Nothing where the file is stripped already. Throws Damage.
std::optional<StrippedLayout> stripped_layout(const ElfFile& elf);

}  // namespace sizediff

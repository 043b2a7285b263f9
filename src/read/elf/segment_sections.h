// A linked file can do without its section table, and sstrip and some packers remove it.
#pragma once

#include <vector>

#include "read/elf/elf_file.h"

namespace sizediff {

// Sections that cover the loaded segments: the tables that the loader finds under their usual
// names, and the rest in square brackets. Without their bytes. Throws Damage.
std::vector<ElfSection> sections_from_segments(const ElfFile& elf);

}  // namespace sizediff

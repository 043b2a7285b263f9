// The lines of source behind a few addresses. Line tables are large, so they are read only on
// demand, and only those of the units concerned.
#pragma once

#include "read/dwarf/debug_sections.h"
#include "read/dwarf/unit.h"

namespace sizediff {

// For Image::find_lines. The file's bytes must outlive the result.
LineFinder line_finder(const ElfFile& elf, std::span<const Unit> units);

}  // namespace sizediff

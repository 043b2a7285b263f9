// What DWARF adds to a linked file: source files, compiler flags, inlined calls and lines.
#pragma once

#include "read/elf/sections.h"

namespace sizediff {

bool has_debug_info(const ElfFile& elf);

// `elf` is the build or its debug file, and `space` the build's. Variables take their sizes from
// the image's symbols. Damaged DWARF is read as far as it goes, with a warning.
void add_debug_info(const ElfFile& elf, const AddressSpace& space, Image& image);

}  // namespace sizediff

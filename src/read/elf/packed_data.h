// Arm's armlink packs the initial values of variables, and its section header gives the packed size
// at the address where they are unpacked.
#pragma once

#include "read/elf/elf_file.h"
#include "read/image.h"

namespace sizediff {

// Makes two sections of each such one, as the map does: the packed bytes where they are stored, and
// the variables, which have no bytes in the file. Call it last in add_sections.
void split_packed_data(ElfFile& elf, Image& image);

}  // namespace sizediff

// What an object's relocations ask of a linker, by the ELF supplement of each processor.
#pragma once

#include <vector>

#include "read/elf/symbols.h"
#include "read/link/trial_link.h"

namespace sizediff {

// Those of its code and data. `slots` is where its global offset table will lie. Throws Damage.
std::vector<Patch> read_patches(const ElfFile& elf, const SymbolTable& symbols, const Image& image,
                                Address slots);

}  // namespace sizediff

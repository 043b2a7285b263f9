// What the relocations of a linked file say.
#pragma once

#include "read/elf/sections.h"
#include "read/elf/symbols.h"

namespace sizediff {

// Adds pointers and imports, in no order, and each entry as an attachment of what it patches.
// Throws Damage.
void add_dynamic_relocations(const ElfFile& elf, const SymbolTable& dynamic_symbols,
                             const AddressSpace& space, Image& image);

}  // namespace sizediff

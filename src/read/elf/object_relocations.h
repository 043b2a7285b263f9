// What the relocations of an object say.
#pragma once

#include <vector>

#include "read/elf/symbols.h"

namespace sizediff {

// Adds pointers and imports, in no order, and each entry as an attachment of what it patches. The
// pointers in unwind tables are no uses of a function; they are returned instead, sorted.
// Throws Damage.
std::vector<Pointer> add_object_relocations(const ElfFile& elf, const SymbolTable& symbols,
                                            Image& image);

}  // namespace sizediff

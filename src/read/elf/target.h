// The processor that an ELF file is for.
#pragma once

#include "read/elf/elf_file.h"
#include "read/image.h"

namespace sizediff {

// All but the global pointer, which the symbol table gives.
Target read_target(const ElfFile& elf);

// For a RISC-V file without symbols: the value that its start-up code puts in gp, or 0.
Address find_global_pointer(const ElfFile& elf);

}  // namespace sizediff

// What an ELF file records about the tools that made it and the libraries that it needs.
#pragma once

#include "read/elf/elf_file.h"
#include "read/provenance.h"

namespace sizediff {

// Adds .comment's toolchains, the linker, and the commands of -frecord-gcc-switches, unless the
// provenance has them already.
void add_build_notes(const ElfFile& elf, Provenance& provenance);

// The places of SystemTap's probes, which libstdc++ and glibc have. Call it after add_build_notes.
std::vector<Address> probes_of(const ElfFile& elf, const Provenance& provenance);

// Sets the page size and the needed libraries of a linked file. Throws Damage.
void add_linkage(const ElfFile& elf, Provenance& provenance);

BuildKind kind_of(const ElfFile& elf);

}  // namespace sizediff

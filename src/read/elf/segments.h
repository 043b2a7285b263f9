// Where a linked file's sections lie in its segments.
#pragma once

#include <cstdint>

#include "read/elf/elf_file.h"

namespace sizediff {

bool lies_in(const ElfSection& section, const ElfSegment& segment);

// For a section that lies in the segment.
std::uint64_t offset_within(const ElfSection& section, const ElfSegment& segment);

// Some linkers leave the load address of every segment 0.
bool has_load_addresses(const ElfFile& elf);

// Where a section's bytes are stored: its address, unless a loader copies them there.
Address load_address(const ElfFile& elf, const ElfSection& section);

}  // namespace sizediff

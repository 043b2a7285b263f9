// The ELF header, and the entries of the section and segment tables, as the file has them.
#pragma once

#include <vector>

#include "read/elf/elf_file.h"

namespace sizediff {

struct ElfHeader {
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  Address entry = 0;
  std::uint64_t segment_table = 0;
  std::uint64_t section_table = 0;
  std::uint64_t segment_header_size = 0;
  std::uint64_t segment_count = 0;
  std::uint64_t section_header_size = 0;
  std::uint64_t section_count = 0;
  Index section_names = 0;
};

// These use the file's bytes and encoding only. What they decode must lie in the file.
ElfHeader decode_header(const ElfFile& elf);
std::vector<ElfSegment> decode_segments(const ElfFile& elf, FileRange table);
// Without names and bytes.
std::vector<ElfSection> decode_sections(const ElfFile& elf, FileRange table);

}  // namespace sizediff

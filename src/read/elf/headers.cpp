#include "read/elf/headers.h"

#include <elf.h>

namespace sizediff {

ElfHeader decode_header(const ElfFile& elf) {
  ByteReader reader(elf.bytes, elf.encoding);
  ElfHeader header{reader.seek(EI_NIDENT).u16(), reader.u16()};
  reader.u32();  // the version
  header.entry = reader.word();
  header.segment_table = reader.word();
  header.section_table = reader.word();
  reader.take(6);  // the flags, and its own size
  header.segment_header_size = reader.u16();
  header.segment_count = reader.u16();
  header.section_header_size = reader.u16();
  header.section_count = reader.u16();
  header.section_names = reader.u16();
  return header;
}

std::vector<ElfSegment> decode_segments(const ElfFile& elf, FileRange table) {
  std::vector<ElfSegment> segments(table.size / elf.segment_header_size());
  ByteReader reader(elf.bytes.subspan(table.offset, table.size), elf.encoding);
  const bool wide = elf.encoding.word_size == 8;
  for (ElfSegment& segment : segments) {
    segment.type = reader.u32();
    if (wide) segment.flags = reader.u32();
    segment.offset = reader.word();
    segment.address = reader.word();
    segment.load_address = reader.word();
    segment.file_size = reader.word();
    segment.memory_size = reader.word();
    if (!wide) segment.flags = reader.u32();
    segment.alignment = reader.word();
  }
  return segments;
}

std::vector<ElfSection> decode_sections(const ElfFile& elf, FileRange table) {
  std::vector<ElfSection> sections(table.size / elf.section_header_size());
  ByteReader reader(elf.bytes.subspan(table.offset, table.size), elf.encoding);
  for (ElfSection& section : sections) {
    reader.u32();  // the name
    section.type = reader.u32();
    section.flags = reader.word();
    section.address = reader.word();
    section.offset = reader.word();
    section.size = reader.word();
    section.link = reader.u32();
    section.info = reader.u32();
    section.alignment = reader.word();
    reader.word();  // the size of an entry
  }
  return sections;
}

}  // namespace sizediff

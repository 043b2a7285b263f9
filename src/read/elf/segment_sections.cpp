#include "read/elf/segment_sections.h"

#include <elf.h>

#include <algorithm>
#include <array>

#include "read/elf/dynamic_table.h"
#include "read/elf/relocation_table.h"

namespace sizediff {
namespace {

struct SizedTable {
  std::string_view name;
  std::uint32_t type;
  std::uint64_t address_tag;
  std::uint64_t size_tag;
};

constexpr std::array<SizedTable, 10> kSizedTables = {{
    {".dynstr", SHT_STRTAB, DT_STRTAB, DT_STRSZ},
    {".rela.dyn", SHT_RELA, DT_RELA, DT_RELASZ},
    {".rel.dyn", SHT_REL, DT_REL, DT_RELSZ},
    {".relr.dyn", kRelr, 36, 35},
    {".relr.dyn", kAndroidRelr, 0x6fffe000, 0x6fffe001},
    {".rel.dyn", kAndroidRel, DT_LOOS + 2, DT_LOOS + 3},
    {".rela.dyn", kAndroidRela, DT_LOOS + 4, DT_LOOS + 5},
    {".preinit_array", SHT_PREINIT_ARRAY, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ},
    {".init_array", SHT_INIT_ARRAY, DT_INIT_ARRAY, DT_INIT_ARRAYSZ},
    {".fini_array", SHT_FINI_ARRAY, DT_FINI_ARRAY, DT_FINI_ARRAYSZ},
}};

// The file's bytes from an address to the end of its segment.
Bytes bytes_from(const ElfFile& elf, Address address) {
  for (const ElfSegment& segment : elf.segments) {
    if (segment.type != PT_LOAD || address - segment.address >= segment.file_size) continue;
    return elf.bytes.subspan(segment.offset, segment.file_size).subspan(address - segment.address);
  }
  throw Damage("one of its tables lies outside its segments");
}

ElfSection table(std::string_view name, std::uint32_t type, Address address, std::uint64_t size) {
  return {.name = name, .type = type, .address = address, .size = size};
}

// Only the hash tables tell how many dynamic symbols there are.
std::uint64_t count_dynamic_symbols(const ElfFile& elf, const std::vector<DynamicEntry>& entries) {
  if (const Address hash = value_of(entries, DT_HASH)) {
    return ByteReader(bytes_from(elf, hash), elf.encoding).seek(4).u32();
  }
  const Address gnu_hash = value_of(entries, DT_GNU_HASH);
  if (gnu_hash == 0) return 0;
  ByteReader reader(bytes_from(elf, gnu_hash), elf.encoding);
  const std::uint32_t buckets = reader.u32();
  const std::uint64_t first_hashed = reader.u32();
  reader.take(std::uint64_t{reader.u32()} * elf.encoding.word_size + 4);
  std::uint64_t last = 0;
  for (std::uint32_t i = 0; i < buckets; ++i) last = std::max<std::uint64_t>(last, reader.u32());
  if (last < first_hashed) {
    // With nothing exported the table says nothing, but linkers put the names right after.
    const std::uint64_t gap = value_of(entries, DT_STRTAB) - value_of(entries, DT_SYMTAB);
    return first_hashed > 1 ? first_hashed : gap / elf.symbol_size();
  }
  reader.take(4 * (last - first_hashed));
  while ((reader.u32() & 1) == 0) ++last;
  return last + 1;
}

void find_dynamic_tables(const ElfFile& elf, const ElfSegment& dynamic,
                         std::vector<ElfSection>& tables) {
  const auto entries = read_dynamic_table(bytes_from(elf, dynamic.address), elf.encoding);
  tables.push_back(table(".dynamic", SHT_DYNAMIC, dynamic.address, dynamic.file_size));
  tables.push_back(table(".dynsym", SHT_DYNSYM, value_of(entries, DT_SYMTAB),
                         count_dynamic_symbols(elf, entries) * elf.symbol_size()));
  const std::uint64_t form = value_of(entries, DT_PLTREL);
  const auto [name, type] = form == kCrelTag  ? std::pair(".crel.plt", kCrel)
                            : form == DT_RELA ? std::pair(".rela.plt", std::uint32_t{SHT_RELA})
                                              : std::pair(".rel.plt", std::uint32_t{SHT_REL});
  tables.push_back(table(name, type, value_of(entries, DT_JMPREL), value_of(entries, DT_PLTRELSZ)));
  if (const Address crel = value_of(entries, kCrelTag)) {
    tables.push_back(table(".crel.dyn", kCrel, crel, crel_size(elf, bytes_from(elf, crel))));
  }
  for (const SizedTable& sized : kSizedTables) {
    tables.push_back(table(sized.name, sized.type, value_of(entries, sized.address_tag),
                           value_of(entries, sized.size_tag)));
  }
}

// The index points at .eh_frame, and its last entry in the file marks the end.
void find_unwind_tables(const ElfFile& elf, const ElfSegment& index,
                        std::vector<ElfSection>& tables) {
  tables.push_back(table(".eh_frame_hdr", SHT_PROGBITS, index.address, index.file_size));
  ByteReader reader(bytes_from(elf, index.address), elf.encoding);
  if (as_text(reader.take(4)) != "\x01\x1b\x03\x3b") return;
  const auto relative = [&] { return index.address + sign_extend(reader.u32(), 32); };
  const Address start = elf.encoding.wrap(relative() + 4);
  Address last = start;
  for (std::uint32_t count = reader.u32(); count > 0; --count) {
    reader.u32();
    last = std::max(last, elf.encoding.wrap(relative()));
  }
  const Address end = last + 4 + ByteReader(bytes_from(elf, last), elf.encoding).u32();
  tables.push_back(table(".eh_frame", SHT_PROGBITS, start, end - start));
}

std::vector<ElfSection> find_tables(const ElfFile& elf) {
  std::vector<ElfSection> tables;
  if (const ElfSegment* dynamic = elf.segment_of_type(PT_DYNAMIC)) {
    find_dynamic_tables(elf, *dynamic, tables);
  }
  if (const ElfSegment* index = elf.segment_of_type(PT_GNU_EH_FRAME)) {
    find_unwind_tables(elf, *index, tables);
  }
  for (const ElfSegment& segment : elf.segments) {
    const auto add = [&](std::string_view name, std::uint32_t type) {
      tables.push_back(table(name, type, segment.address, segment.file_size));
    };
    if (segment.type == PT_NOTE) add(".note", SHT_NOTE);
    if (segment.type == PT_INTERP) add(".interp", SHT_PROGBITS);
    if (segment.type == PT_ARM_EXIDX && elf.machine == EM_ARM) add(".ARM.exidx", SHT_ARM_EXIDX);
  }
  std::stable_sort(tables.begin(), tables.end(),
                   [](const ElfSection& a, const ElfSection& b) { return a.address < b.address; });
  return tables;
}

void cut_segment(const ElfFile& elf, const ElfSegment& segment,
                 const std::vector<ElfSection>& tables, std::vector<ElfSection>& sections) {
  const bool code = (segment.flags & PF_X) != 0;
  const bool data = (segment.flags & PF_W) != 0;
  const std::uint64_t flags = SHF_ALLOC | (data ? SHF_WRITE : 0);
  std::uint64_t done = 0;
  const auto add = [&](ElfSection section, std::uint64_t end) {
    if (end <= done) return;
    section.flags |= flags;
    section.address = segment.address + done;
    section.offset = segment.offset + done;
    section.size = end - done;
    sections.push_back(section);
    done = end;
  };
  const ElfSection rest{.name = code   ? "[code segment]"
                                : data ? "[data segment]"
                                       : "[read-only segment]",
                        .type = SHT_PROGBITS,
                        .flags = code ? SHF_EXECINSTR : 0U};
  for (const FileRange header : {FileRange{0, elf.header_size()}, elf.segment_table}) {
    if (header.offset == segment.offset + done) done += header.size;
  }
  for (const ElfSection& known : tables) {
    const std::uint64_t start = known.address - segment.address;
    if (known.size == 0 || start < done || !fits(start, known.size, segment.file_size)) continue;
    add(rest, start);
    add(known, start + known.size);
  }
  add(rest, segment.file_size);
  add({.name = "[zero-filled]", .type = SHT_NOBITS}, segment.memory_size);
}

void link_tables(std::vector<ElfSection>& sections) {
  const auto index_of = [&](std::uint32_t type) -> std::uint32_t {
    const auto found = std::find_if(sections.begin(), sections.end(),
                                    [&](const ElfSection& other) { return other.type == type; });
    return found == sections.end() ? 0 : found - sections.begin();
  };
  const std::uint32_t strings = index_of(SHT_STRTAB);
  const std::uint32_t symbols = index_of(SHT_DYNSYM);
  for (ElfSection& section : sections) {
    if (section.type == SHT_DYNSYM || section.type == SHT_DYNAMIC) section.link = strings;
    if (is_relocation_table(section)) section.link = symbols;
  }
}

}  // namespace

std::vector<ElfSection> sections_from_segments(const ElfFile& elf) {
  if (elf.is_object() || elf.segment_of_type(PT_LOAD) == nullptr) {
    throw Damage("it has neither sections nor loaded segments");
  }
  const std::vector<ElfSection> tables = find_tables(elf);
  std::vector<ElfSection> sections(1);
  for (const ElfSegment& segment : elf.segments) {
    if (segment.type == PT_LOAD) cut_segment(elf, segment, tables, sections);
  }
  // It takes no room in any loaded segment.
  const ElfSegment* threads = elf.segment_of_type(PT_TLS);
  if (threads != nullptr && threads->memory_size > threads->file_size) {
    sections.push_back(table(".tbss", SHT_NOBITS, threads->address + threads->file_size,
                             threads->memory_size - threads->file_size));
    sections.back().flags = SHF_ALLOC | SHF_WRITE | SHF_TLS;
  }
  link_tables(sections);
  return sections;
}

}  // namespace sizediff

#include "read/elf/relocation_table.h"

#include <elf.h>

namespace sizediff {
namespace {

using Visit = std::function<void(const Relocation&)>;

void set_info(const ElfFile& elf, std::uint64_t info, Relocation& relocation) {
  const bool wide = elf.encoding.word_size == 8;
  relocation.symbol = wide ? ELF64_R_SYM(info) : ELF32_R_SYM(info);
  relocation.type = wide ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info);
}

void read_plain(const ElfFile& elf, ByteReader reader, bool addends, const Visit& visit) {
  const std::uint64_t entry_size = (addends ? 3 : 2) * elf.encoding.word_size;
  while (reader.remaining() >= entry_size) {
    Relocation relocation{.entry = {reader.position(), entry_size}};
    relocation.offset = reader.word();
    set_info(elf, reader.word(), relocation);
    if (addends) relocation.addend = sign_extend(reader.word(), 8 * elf.encoding.word_size);
    visit(relocation);
  }
}

// An even word is an address. An odd one is a bitmap of the words that follow the last.
void read_relr(const ElfFile& elf, ByteReader reader, const Visit& visit) {
  const std::uint64_t word = elf.encoding.word_size;
  Address next = 0;
  while (reader.remaining() >= word) {
    const std::uint64_t entry = reader.word();
    if ((entry & 1) == 0) {
      visit({.offset = entry, .type = kImpliedRelative});
      next = entry + word;
      continue;
    }
    for (unsigned bit = 1; bit < 8 * word; ++bit, next += word) {
      if ((entry >> bit & 1) != 0) visit({.offset = next, .type = kImpliedRelative});
    }
  }
}

// Signed LEB128 numbers, in groups that state once the fields which their members share.
void read_android(const ElfFile& elf, ByteReader reader, bool addends, const Visit& visit) {
  enum : std::uint64_t { kSameInfo = 1, kSameStep = 2, kSameAddend = 4, kHasAddend = 8 };
  if (as_text(reader.take(4)) != "APS2") throw Damage("packed relocations lack their header");
  std::uint64_t left = reader.sleb();
  Relocation relocation{.offset = reader.sleb()};
  std::uint64_t addend = 0;
  while (left > 0) {
    const std::uint64_t count = reader.sleb();
    const std::uint64_t flags = reader.sleb();
    if (count > left) throw Damage("a group of packed relocations is larger than its table");
    left -= count;
    const bool has_addend = (flags & kHasAddend) != 0;
    const std::uint64_t step = (flags & kSameStep) != 0 ? reader.sleb() : 0;
    if ((flags & kSameInfo) != 0) set_info(elf, reader.sleb(), relocation);
    if (has_addend && (flags & kSameAddend) != 0) addend += reader.sleb();
    if (!has_addend) addend = 0;
    for (std::uint64_t i = 0; i < count; ++i) {
      relocation.offset += (flags & kSameStep) != 0 ? step : reader.sleb();
      relocation.offset = elf.encoding.wrap(relocation.offset);
      if ((flags & kSameInfo) == 0) set_info(elf, reader.sleb(), relocation);
      if (has_addend && (flags & kSameAddend) == 0) addend += reader.sleb();
      if (addends) relocation.addend = addend;
      visit(relocation);
    }
  }
}

// Each entry says how it differs from the one before: a LEB128 number whose lowest bits flag the
// fields that change, and whose others are the step in offset; then a signed step for each flag.
void read_crel(const ElfFile& elf, ByteReader& reader, const Visit& visit) {
  const std::uint64_t header = reader.uleb();
  const bool addends = (header & 4) != 0;
  const unsigned flag_bits = addends ? 3 : 2;
  const unsigned scale = header & 3;
  Relocation relocation;
  if (addends) relocation.addend = 0;
  for (std::uint64_t left = header >> 3; left > 0; --left) {
    const std::uint64_t start = reader.position();
    // With its flags the number can have over 64 bits.
    const std::uint8_t first = reader.u8();
    std::uint64_t step = (first & 0x7fU) >> flag_bits;
    if (first >= 0x80) step |= reader.uleb() << (7 - flag_bits);
    relocation.offset = elf.encoding.wrap(relocation.offset + (step << scale));
    if ((first & 1) != 0) relocation.symbol += reader.sleb();
    if ((first & 2) != 0) relocation.type += reader.sleb();
    if (relocation.addend && (first & 4) != 0) {
      relocation.addend =
          sign_extend(*relocation.addend + reader.sleb(), 8 * elf.encoding.word_size);
    }
    relocation.entry = {start, reader.position() - start};
    visit(relocation);
  }
}

}  // namespace

bool is_object_relocation_table(const ElfSection& section) {
  return section.type == SHT_REL || section.type == SHT_RELA || section.type == kCrel;
}

std::uint64_t crel_size(const ElfFile& elf, Bytes bytes) {
  ByteReader reader(bytes, elf.encoding);
  read_crel(elf, reader, [](const Relocation&) {});
  return reader.position();
}

bool is_relocation_table(const ElfSection& section) {
  const std::uint32_t type = section.type;
  return is_object_relocation_table(section) || type == kRelr || type == kAndroidRel ||
         type == kAndroidRela || type == kAndroidRelr;
}

void for_each_relocation(const ElfFile& elf, const ElfSection& table, const Visit& visit) {
  if (table.type == SHT_REL || table.type == SHT_RELA) {
    read_plain(elf, elf.reader(table), table.type == SHT_RELA, visit);
  } else if (table.type == kAndroidRel || table.type == kAndroidRela) {
    read_android(elf, elf.reader(table), table.type == kAndroidRela, visit);
  } else if (table.type == kCrel) {
    ByteReader reader = elf.reader(table);
    read_crel(elf, reader, visit);
  } else {
    read_relr(elf, elf.reader(table), visit);
  }
}

}  // namespace sizediff

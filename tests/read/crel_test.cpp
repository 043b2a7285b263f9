#include <doctest/doctest.h>
#include <elf.h>

#include <cstring>
#include <set>
#include <tuple>

#include "elf_samples.h"
#include "read/elf/relocation_table.h"

namespace sizediff::test {
namespace {

void put_leb(std::string& out, std::int64_t value) {
  for (; value < -64 || value > 63; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value & 0x7f);
}

// The file with each RELA table written again as CREL, in its place.
std::string with_crel(std::string file) {
  const auto read = [&]<typename Entry>(std::uint64_t offset, Entry entry) {
    std::memcpy(&entry, &file[offset], sizeof entry);
    return entry;
  };
  const Elf64_Ehdr header = read(0, Elf64_Ehdr());
  for (int i = 0; i < header.e_shnum; ++i) {
    const std::uint64_t place = header.e_shoff + i * sizeof(Elf64_Shdr);
    Elf64_Shdr section = read(place, Elf64_Shdr());
    if (section.sh_type != SHT_RELA) continue;
    std::string table;
    put_leb(table, static_cast<std::int64_t>(section.sh_size / sizeof(Elf64_Rela) * 8 + 4));
    Elf64_Rela last = {};
    for (std::uint64_t at = 0; at < section.sh_size; at += sizeof last) {
      const Elf64_Rela next = read(section.sh_offset + at, Elf64_Rela());
      std::uint64_t step = next.r_offset - last.r_offset;
      table += static_cast<char>(0x87 | step << 3);
      for (step >>= 4; step > 0x7f; step >>= 7) table += static_cast<char>(step | 0x80);
      table += static_cast<char>(step);
      put_leb(table,
              static_cast<std::int64_t>(ELF64_R_SYM(next.r_info) - ELF64_R_SYM(last.r_info)));
      put_leb(table,
              static_cast<std::int64_t>(ELF64_R_TYPE(next.r_info) - ELF64_R_TYPE(last.r_info)));
      put_leb(table, next.r_addend - last.r_addend);
      last = next;
    }
    file.replace(section.sh_offset, table.size(), table);
    section.sh_type = kCrel;
    section.sh_size = table.size();
    std::memcpy(&file[place], &section, sizeof section);
  }
  return file;
}

auto references_of(const Image& image) {
  std::set<std::tuple<Address, Address, std::string>> references;
  for (const Pointer& pointer : image.pointers) references.emplace(pointer.at, pointer.target, "");
  for (const Import& import : image.imports) references.emplace(import.at, 0, import.name);
  return references;
}

// The table is what llvm-mc 19 wrote with --crel, and the entries are what llvm-readelf lists.
TEST_CASE("a CREL table is read as LLVM reads it") {
  const std::string bytes = "\x24\x0f\x05\x04\x7c\x3b\x7c\x7e\x8b\x13\x05\x02\x29\x7d";
  ElfSection table;
  table.type = kCrel;
  table.bytes = as_bytes(bytes);
  using Entries = std::vector<std::tuple<std::uint64_t, int, int, std::int64_t>>;
  Entries entries;
  for_each_relocation(ElfFile(), table, [&](const Relocation& it) {
    entries.emplace_back(it.offset, it.symbol, it.type, it.addend.value_or(0));
  });
  CHECK(entries == Entries{{1, 5, 4, -4}, {8, 1, 2, -4}, {0x139, 6, 4, -4}, {0x13e, 3, 4, -4}});
  CHECK(crel_size(ElfFile(), as_bytes(bytes + "more")) == bytes.size());
  CHECK_THROWS_AS(crel_size(ElfFile(), as_bytes(bytes).first(9)), Damage);
}

TEST_CASE("CREL gives the references that RELA does, in objects, archives and linked files") {
  const Workspace work;
  work.write("a.c", R"(
    #include <stdlib.h>
    static void* take(size_t size) { return malloc(size + 1); }
    void* (*table[])(size_t) = {take, valloc};)");
  work.must_run("gcc -O1 -fPIC -c a.c && gcc -shared a.o -o a.so");
  for (const std::string extension : {".o", ".so"}) {
    work.write("crel" + extension, with_crel(work.read("a" + extension)));
  }
  work.must_run("ar rcS a.a a.o && ar rcS crel.a crel.o");
  for (const std::string extension : {".o", ".a", ".so"}) {
    const auto expected = references_of(image_of({work.path("a" + extension)}));
    CAPTURE(extension);
    CHECK(expected.size() >= 3);
    CHECK(references_of(image_of({work.path("crel" + extension)})) == expected);
  }
}

}  // namespace
}  // namespace sizediff::test

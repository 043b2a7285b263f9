// sizediff reads ELF files in place. LIEF reads the same files, and must find the same tables. This
// file is compiled only where LIEF is installed.
#include <doctest/doctest.h>
#include <elf.h>

#include <algorithm>
#include <tuple>

#include "read/elf/dynamic_table.h"
#include "read/elf/relocation_table.h"
#include "read/elf/symbols.h"
#include "read/elf_samples.h"
#include "read/lief/lief_tables.h"

namespace sizediff::test {
namespace {

ElfTables own_tables(const std::string& path) {
  const InputFile file = InputFile::open(path);
  const ElfFile elf = parse_elf(path, file.bytes());
  ElfTables tables;
  tables.header.push_back({"", {elf.type, elf.machine, elf.entry}});
  for (const ElfSection& it : elf.sections) {
    tables.sections.push_back(
        {std::string(it.name),
         {it.type, it.flags, it.address, it.offset, it.size, it.link, it.info, it.alignment}});
  }
  for (const ElfSegment& it : elf.segments) {
    tables.segments.push_back({"",
                               {it.type, it.flags, it.offset, it.address, it.load_address,
                                it.file_size, it.memory_size, it.alignment}});
  }
  const ElfSegment* thread_data = elf.segment_of_type(PT_TLS);
  for (const std::uint32_t type : {SHT_SYMTAB, SHT_DYNSYM}) {
    for (const ElfSymbol& it : read_symbol_table(elf, type).symbols) {
      const Address base = it.type == STT_TLS && thread_data != nullptr ? thread_data->address : 0;
      tables.symbols.push_back(
          {std::string(it.name), {it.address - base, it.size, it.type, it.binding, it.section}});
    }
  }
  for (const ElfSection& table : elf.sections) {
    if (table.type == SHT_DYNAMIC) {
      for (const DynamicEntry& it : read_dynamic_table(table.bytes, elf.encoding)) {
        tables.dynamic_entries.push_back({"", {it.tag, it.value}});
      }
    }
    if (!is_relocation_table(table)) continue;
    const SymbolTable symbols = read_symbol_table(elf, elf.is_object() ? SHT_SYMTAB : SHT_DYNSYM);
    for_each_relocation(elf, table, [&](const Relocation& it) {
      tables.relocations.push_back({it.symbol == 0 ? "" : std::string(symbols.at(it.symbol).name),
                                    {it.offset, it.addend.value_or(0)}});
    });
  }
  return tables;
}

// Returns how many entries there are.
std::size_t check_table(std::vector<ElfTables::Entry> own, std::vector<ElfTables::Entry> expected) {
  std::ranges::sort(own);
  std::ranges::sort(expected);
  CHECK(own.size() == expected.size());
  const auto [ours, theirs] = std::ranges::mismatch(own, expected);
  if (ours != own.end() && theirs != expected.end()) {
    FAIL_CHECK(ours->first, " ", nlohmann::json(ours->second).dump(), " is ", theirs->first, " ",
               nlohmann::json(theirs->second).dump(), " for LIEF");
  }
  return own.size();
}

TEST_CASE("LIEF finds the same sections, segments, symbols, relocations and dynamic entries") {
  const Workspace work;
  write_samples(work);
  std::vector<std::string> commands = {
      "cp $(readlink -f $(g++ -print-file-name=libstdc++.so)) out",
      "cp $(readlink -f $(gcc -print-file-name=libc.so.6)) out",
      "g++ -g -O1 -fPIC -c hosted.cpp -o hosted.o && cp hosted.o out", "g++ hosted.o -o out"};
  if (has_program("ld.lld")) {
    commands.emplace_back("g++ -fuse-ld=lld -shared hosted.o -Wl,--pack-dyn-relocs=android -o out");
  }
  if (has_program("aarch64-linux-gnu-gcc")) {
    commands.emplace_back("cp $(aarch64-linux-gnu-gcc -print-file-name=libm.so.6) out");
  }
  if (has_program("arm-none-eabi-gcc")) {
    for (const std::string order : {"-mlittle-endian", "-mbig-endian"}) {
      commands.push_back("arm-none-eabi-gcc -O1 -nostdlib -T firmware.ld firmware.c -o out " +
                         order);
    }
  }
  std::size_t relocations = 0;
  std::size_t dynamic_entries = 0;
  for (const std::string& command : commands) {
    INFO(command);
    work.must_run("rm -f out && " + command);
    const ElfTables own = own_tables(work.path("out"));
    const ElfTables expected = tables_by_lief(work.path("out"));
    check_table(own.header, expected.header);
    check_table(own.segments, expected.segments);
    CHECK(check_table(own.sections, expected.sections) > 0);
    CHECK(check_table(own.symbols, expected.symbols) > 0);
    relocations += check_table(own.relocations, expected.relocations);
    dynamic_entries += check_table(own.dynamic_entries, expected.dynamic_entries);
  }
  CHECK(relocations > 0);
  CHECK(dynamic_entries > 0);
}

}  // namespace
}  // namespace sizediff::test

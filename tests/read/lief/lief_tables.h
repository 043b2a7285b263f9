// An ELF file's tables as plain values. LIEF's headers and <elf.h> cannot share a source file.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace sizediff::test {

struct ElfTables {
  // A name, and numbers.
  using Entry = std::pair<std::string, std::vector<std::uint64_t>>;

  std::vector<Entry> header;
  std::vector<Entry> sections;
  std::vector<Entry> segments;
  std::vector<Entry> symbols;
  std::vector<Entry> relocations;
  std::vector<Entry> dynamic_entries;
};

ElfTables tables_by_lief(const std::string& path);

}  // namespace sizediff::test

// Symbol tables.
#pragma once

#include <span>
#include <vector>

#include "read/elf/sections.h"

namespace sizediff {

struct ElfSymbol {
  // Without a version.
  std::string_view name;
  // Also for an object's and for thread-local symbols, which the file gives as offsets. With the
  // Thumb bit.
  Address address = 0;
  std::uint64_t size = 0;
  std::uint32_t name_offset = 0;
  // An ELF index; 0 where it is undefined, absolute or common.
  std::uint32_t section = 0;
  // Of the name in the string table, with its version and its end.
  std::uint32_t name_size = 0;
  std::uint8_t type = 0;
  std::uint8_t binding = 0;
  bool undefined = false;
  bool hidden = false;
};

struct SymbolTable {
  const ElfSection* section = nullptr;
  std::vector<ElfSymbol> symbols;

  // Throws Damage if there is no such symbol.
  const ElfSymbol& at(std::uint64_t index) const;
};

// The table of a type, SHT_SYMTAB or SHT_DYNSYM; empty where the file has none. Throws Damage.
SymbolTable read_symbol_table(const ElfFile& elf, std::uint32_t type);

// Adds the symbols that name a part of a section, their entries and names as attachments, and what
// they say of the instruction set as mode changes, in no order.
void add_symbols(const ElfFile& elf, const SymbolTable& table, const AddressSpace& space,
                 Image& image);

}  // namespace sizediff

#include "read/lief/lief_tables.h"

#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntry.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/Relocation.hpp>
#include <LIEF/ELF/Section.hpp>
#include <LIEF/ELF/Segment.hpp>
#include <LIEF/ELF/Symbol.hpp>
#include <stdexcept>

namespace sizediff::test {
namespace {

using LIEF::ELF::DynamicEntry;
using LIEF::ELF::Section;
using LIEF::ELF::Segment;
using LIEF::ELF::Symbol;

template <typename... Numbers>
ElfTables::Entry entry(const std::string& name, Numbers... numbers) {
  return {name.substr(0, name.find('@')), {static_cast<std::uint64_t>(numbers)...}};
}

}  // namespace

ElfTables tables_by_lief(const std::string& path) {
  const auto elf = LIEF::ELF::Parser::parse(path);
  if (!elf) throw std::runtime_error("LIEF cannot read " + path);
  ElfTables tables;
  const auto& header = elf->header();
  tables.header.push_back(
      entry("", header.file_type(), header.machine_type(), header.entrypoint()));
  for (const Section& it : elf->sections()) {
    tables.sections.push_back(entry(it.name(), Section::to_value(it.type()), it.flags(),
                                    it.virtual_address(), it.file_offset(), it.size(), it.link(),
                                    it.information(), it.alignment()));
  }
  for (const Segment& it : elf->segments()) {
    tables.segments.push_back(entry("", Segment::to_value(it.type()), it.flags(), it.file_offset(),
                                    it.virtual_address(), it.physical_address(), it.physical_size(),
                                    it.virtual_size(), it.alignment()));
  }
  for (const Symbol& it : elf->symbols()) {
    constexpr std::uint16_t kFirstReserved = 0xff00;
    tables.symbols.push_back(entry(it.name(), it.value(), it.size(), Symbol::to_value(it.type()),
                                   Symbol::to_value(it.binding()),
                                   it.shndx() < kFirstReserved ? it.shndx() : 0));
  }
  for (const LIEF::ELF::Relocation& it : elf->relocations()) {
    tables.relocations.push_back(
        entry(it.has_symbol() ? it.symbol()->name() : "", it.address(), it.addend()));
  }
  for (const DynamicEntry& it : elf->dynamic_entries()) {
    const std::uint64_t tag = DynamicEntry::to_value(it.tag());
    if (tag != 0) tables.dynamic_entries.push_back(entry("", tag, it.value()));
  }
  return tables;
}

}  // namespace sizediff::test

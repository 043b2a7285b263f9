#include "read/elf/symbols.h"

#include <elf.h>

#include <algorithm>

namespace sizediff {
namespace {

// As the file has it: `section` may be a reserved index.
ElfSymbol read_entry(const ElfFile& elf, ByteReader& reader) {
  ElfSymbol symbol;
  const auto read_place = [&] {
    symbol.address = reader.word();
    symbol.size = reader.word();
  };
  symbol.name_offset = reader.u32();
  if (elf.encoding.word_size == 4) read_place();
  const std::uint8_t info = reader.u8();
  symbol.type = ELF64_ST_TYPE(info);
  symbol.binding = ELF64_ST_BIND(info);
  symbol.hidden = ELF64_ST_VISIBILITY(reader.u8()) != STV_DEFAULT;
  symbol.section = reader.u16();
  symbol.undefined = symbol.section == SHN_UNDEF;
  if (elf.encoding.word_size == 8) read_place();
  return symbol;
}

// $a, $t, $x and $d, which may have a suffix: `$d.12`, or RISC-V's `$xrv32imc`.
std::optional<CodeMode> mapping_mode(const ElfFile& elf, const ElfSymbol& symbol) {
  const std::string_view name = symbol.name;
  if (name.size() < 2 || name[0] != '$' || symbol.binding != STB_LOCAL) return std::nullopt;
  if (elf.machine != EM_ARM && elf.machine != EM_AARCH64 && elf.machine != EM_RISCV) {
    return std::nullopt;
  }
  if (name.size() > 2 && name[2] != '.' && !name.starts_with("$xrv")) return std::nullopt;
  if (name[1] == 'a' || name[1] == 'x') return CodeMode::Native;
  if (name[1] == 't') return CodeMode::Thumb;
  return name[1] == 'd' ? std::optional(CodeMode::Data) : std::nullopt;
}

SymbolKind kind_of(const ElfSymbol& symbol) {
  if (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC) return SymbolKind::Function;
  return symbol.type == STT_NOTYPE ? SymbolKind::Unknown : SymbolKind::Variable;
}

// Null for what lies in no allocated section, as do the linker's marks for their ends.
const ElfSection* home_of(const ElfFile& elf, const ElfSymbol& symbol, Address address,
                          const AddressSpace& space, const Image& image) {
  if (symbol.section == 0) return nullptr;
  if (symbol.section < elf.sections.size()) {
    const ElfSection& named = elf.sections[symbol.section];
    if (named.in_image != kNoIndex && named.holds(address) &&
        (named.allocated() || image.sections[named.in_image].reservation)) {
      return &named;
    }
  }
  // Tools that remove or move sections may leave the dynamic symbols' indices as they were.
  const bool has_place = symbol.type == STT_FUNC || (symbol.type == STT_OBJECT && symbol.size > 0);
  return has_place && !elf.is_object() ? space.section_at(address) : nullptr;
}

// A mark at the end of a section owns nothing, but code that uses it means that section.
void add_end_mark(const ElfFile& elf, const ElfSymbol& symbol, Image& image) {
  if (elf.is_object() || symbol.size > 0 || symbol.section >= elf.sections.size()) return;
  const ElfSection& section = elf.sections[symbol.section];
  if (section.in_image != kNoIndex && section.allocated() && !mapping_mode(elf, symbol) &&
      symbol.address == section.address + section.size) {
    image.symbols.push_back(
        {.name = symbol.name, .address = symbol.address, .section = section.in_image});
  }
}

void attach_entry(const ElfFile& elf, const SymbolTable& table, const ElfSymbol& symbol,
                  Address serves, Image& image) {
  const auto attach = [&](const ElfSection& section, std::uint64_t offset, std::uint32_t size) {
    if (section.in_image == kNoIndex) return;
    const Address start = image.sections[section.in_image].address;
    image.attachments.push_back({start + offset, serves, size, section.in_image});
  };
  attach(*table.section, (&symbol - table.symbols.data()) * elf.symbol_size(), elf.symbol_size());
  attach(elf.section(table.section->link), symbol.name_offset, symbol.name_size);
}

}  // namespace

const ElfSymbol& SymbolTable::at(std::uint64_t index) const {
  if (index >= symbols.size()) throw Damage("it refers to a symbol that it does not have");
  return symbols[index];
}

SymbolTable read_symbol_table(const ElfFile& elf, std::uint32_t type) {
  SymbolTable table{elf.section_of_type(type)};
  if (table.section == nullptr) return table;
  StringTable names(elf, elf.section(table.section->link));
  const ElfSection* large_indices = elf.section_of_type(SHT_SYMTAB_SHNDX);
  const ElfSegment* thread_data = elf.segment_of_type(PT_TLS);
  ByteReader reader = elf.reader(*table.section);
  table.symbols.reserve(reader.remaining() / elf.symbol_size());
  while (reader.remaining() >= elf.symbol_size()) {
    ElfSymbol symbol = read_entry(elf, reader);
    const std::string_view name = names.at(symbol.name_offset);
    symbol.name = symbol.type == STT_FILE ? name : name.substr(0, name.find('@'));
    symbol.name_size = name.size() + 1;
    if (symbol.section == SHN_XINDEX && large_indices != nullptr) {
      symbol.section = elf.reader(*large_indices).seek(4 * table.symbols.size()).u32();
    } else if (symbol.section >= SHN_LORESERVE) {
      symbol.section = 0;
    }
    if (elf.is_object()) {
      symbol.address += elf.section(symbol.section).address;
    } else if (symbol.type == STT_TLS && thread_data != nullptr) {
      symbol.address += thread_data->address;
    }
    table.symbols.push_back(symbol);
  }
  return table;
}

void add_symbols(const ElfFile& elf, const SymbolTable& table, const AddressSpace& space,
                 Image& image) {
  Text source = Text::Empty;
  // GNU ld drops the visibility of what it makes local, and lists that under a file with no name.
  bool made_local = false;
  for (const ElfSymbol& symbol : table.symbols) {
    if (symbol.type == STT_FILE) {
      made_local = symbol.name.empty();
      // rustc gives the name of a codegen unit, which is no file.
      const bool is_unit = symbol.name.find("-cgu.") != std::string_view::npos;
      source = is_unit ? Text::Empty : image.texts.intern(symbol.name);
    }
    if (symbol.name == "__global_pointer$") image.target.global_pointer = symbol.address;
    if (symbol.name.empty() || symbol.type == STT_FILE || symbol.type == STT_SECTION) continue;
    if (symbol.name.starts_with(".L")) continue;
    const SymbolKind kind = kind_of(symbol);
    const bool function = kind == SymbolKind::Function;
    const Address address = function ? elf.code_address(symbol.address) : symbol.address;
    const ElfSection* home = home_of(elf, symbol, address, space, image);
    if (home == nullptr) {
      add_end_mark(elf, symbol, image);
      continue;
    }

    const bool mapped = image.sections[home->in_image].mapped;
    const bool code = mapped && home->executable();
    if (const std::optional<CodeMode> mode = mapping_mode(elf, symbol)) {
      if (code) image.mode_changes.push_back({address, *mode});
      continue;
    }
    if (code && function && elf.machine == EM_ARM) {
      image.mode_changes.push_back(
          {address, address == symbol.address ? CodeMode::Native : CodeMode::Thumb});
    }
    const bool local = symbol.binding == STB_LOCAL;
    image.symbols.push_back(
        {.name = symbol.name,
         .address = address,
         .size = std::min(symbol.size, home->address + home->size - address),
         .section = home->in_image,
         .source = local ? source : Text::Empty,
         .kind = kind,
         .local = local,
         .weak = symbol.binding == STB_WEAK || symbol.binding == STB_GNU_UNIQUE,
         .hidden = local && (symbol.hidden || made_local),
         .exported = !local && (elf.is_object() || table.section->type == SHT_DYNSYM)});
    if (mapped) attach_entry(elf, table, symbol, address, image);
  }
}

}  // namespace sizediff

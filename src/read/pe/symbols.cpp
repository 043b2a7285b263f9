#include <algorithm>
#include <array>

#include "read/map/section_names.h"
#include "read/pe/parts.h"
#include "read/symbol_sizes.h"

namespace sizediff {
namespace {

constexpr std::uint32_t kExternal = 2;
constexpr std::uint32_t kStatic = 3;
constexpr std::uint64_t kEntrySize = 18;
constexpr std::size_t kLongestShortName = 8;

// 0 for what lies in no section.
Address address_of(const lief::PeTables& file, const lief::PeSymbol& symbol) {
  if (symbol.section < 1 || static_cast<std::size_t>(symbol.section) > file.sections.size())
    return 0;
  return file.header.base + file.sections[symbol.section - 1].address + symbol.value;
}

bool is_named(const lief::PeTables& file, const lief::PeSymbol& symbol) {
  return (symbol.storage_class == kExternal || symbol.storage_class == kStatic) &&
         address_of(file, symbol) != 0 && !is_compilers_label(file[symbol.name]);
}

// GNU ld's scripts leave many: `__data_start__`, `___crt_xc_end__`.
bool is_mark(std::string_view name) {
  return name.starts_with("__") && (name.ends_with("__") || names_an_end(name));
}

// `f` for `?dtor$3@?0?f@4HA` and `?catch$1@?0?f@4HA`; else empty.
std::string_view function_of_handler(std::string_view name) {
  constexpr std::string_view kLead = "@?0?";
  constexpr std::string_view kEnd = "@4HA";
  const std::size_t lead = name.find('@');
  if ((!name.starts_with("?dtor$") && !name.starts_with("?catch$")) || !name.ends_with(kEnd) ||
      !name.substr(lead).starts_with(kLead) || lead + kLead.size() + kEnd.size() > name.size()) {
    return {};
  }
  return name.substr(lead + kLead.size(), name.size() - lead - kLead.size() - kEnd.size());
}

// Type information, and what describes a thrown type, refer to their parts from the file's base.
void follow_distances(const lief::PeTables& file, const MappedSections& space, Image& image) {
  std::vector<Address> starts;
  starts.reserve(image.symbols.size());
  for (const Symbol& symbol : image.symbols) starts.push_back(symbol.address);
  std::ranges::sort(starts);
  std::vector<AddressRange> records;
  for (const Symbol& symbol : image.symbols) {
    const std::string_view name = symbol.name;
    if (symbol.kind == SymbolKind::Variable && !name.starts_with("??_R0") &&
        (name.starts_with("??_R") || name.starts_with("_TI") || name.starts_with("_CT"))) {
      records.push_back(
          {symbol.address,
           std::min<std::uint64_t>(symbol.size, space.bytes_from(symbol.address).size())});
    }
  }
  std::ranges::sort(records, {}, &AddressRange::address);
  Address at = 0;
  for (const AddressRange& record : records) {
    for (at = std::max(at, record.address); at + 4 <= record.address + record.size; at += 4) {
      const Address target = file.header.base + space.number_at(at, 4).value_or(0);
      if (std::ranges::binary_search(starts, target)) image.pointers.push_back({at, target});
    }
  }
}

// The word before a virtual table points to its class's type information. Clang names that word.
void take_in_locators(const MappedSections& space, Image& image) {
  const unsigned word = image.target.pointer_size;
  std::vector<Address> locators;
  for (const Symbol& symbol : image.symbols) {
    if (symbol.name.starts_with("??_R4")) locators.push_back(symbol.address);
  }
  std::ranges::sort(locators);
  std::vector<Address> taken;
  for (Symbol& table : image.symbols) {
    const Address before = table.address - word;
    if (!table.name.starts_with("??_7") || space.index_at(before) != table.section ||
        !std::ranges::binary_search(locators, space.number_at(before, word).value_or(0))) {
      continue;
    }
    table.address = before;
    table.size += word;
    taken.push_back(before);
  }
  std::ranges::sort(taken);
  std::erase_if(image.symbols, [&](const Symbol& it) {
    return it.name.starts_with("__unnamed_") && std::ranges::binary_search(taken, it.address);
  });
}

// A zero-filled variable can start in the last block that the file stores of its section.
void carry_into_zeros(const MappedSections& space, Image& image) {
  std::vector<Address> starts;
  for (const Symbol& symbol : image.symbols) {
    if (image.sections[symbol.section].content == Content::Zero) starts.push_back(symbol.address);
  }
  std::ranges::sort(starts);
  const std::size_t count = image.symbols.size();
  for (std::size_t i = 0; i < count; ++i) {
    Symbol rest = image.symbols[i];
    const Section& stored = image.sections[rest.section];
    rest.address += rest.size;
    rest.section = space.index_at(rest.address);
    if (rest.size == 0 || rest.section == kNoIndex || stored.content != Content::Data) continue;
    const Section& zeros = image.sections[rest.section];
    const auto next = std::ranges::lower_bound(starts, rest.address);
    if (zeros.content != Content::Zero || zeros.name != stored.name) continue;
    rest.size = std::min(zeros.size, next != starts.end() ? *next - rest.address : zeros.size);
    if (rest.size > 0) image.symbols.push_back(rest);
  }
}

}  // namespace

bool is_compilers_label(std::string_view name) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"$", ".", "??_C@", "__real@", "__xmm@", "__ymm@", "__zmm@", "__imp_", "GCC_except_table"});
  return name.empty() ||
         std::ranges::any_of(kStarts, [&](std::string_view it) { return name.starts_with(it); });
}

bool has_symbol_table(const lief::PeTables& file) {
  return std::ranges::any_of(file.symbols, [&](const auto& it) { return is_named(file, it); });
}

std::vector<Address> add_symbol_table(const lief::PeTables& file, const MappedSections& space,
                                      bool named, CoffTables& tables, Image& image) {
  std::vector<Address> labels;
  for (const lief::PeSymbol& symbol : file.symbols) {
    const Address address = address_of(file, symbol);
    const Index index = space.index_at(address);
    if (address == 0 || index == kNoIndex) continue;
    const std::string_view name = file[symbol.name];
    tables.symbols.give(kEntrySize * symbol.entries, address);
    if (name.size() > kLongestShortName) tables.names.give(name.size() + 1, address);
    if (!named) continue;
    labels.push_back(address);
    const Section& section = image.sections[index];
    if (!is_named(file, symbol) || section.content > Content::Zero ||
        section.purpose == Purpose::OffsetTable) {
      continue;
    }
    image.symbols.push_back({.name = image.texts[image.texts.intern(name)],
                             .address = address,
                             .section = index,
                             .kind = is_mark(name)                      ? SymbolKind::Unknown
                                     : section.content == Content::Code ? SymbolKind::Function
                                                                        : SymbolKind::Variable,
                             .local = symbol.storage_class == kStatic});
  }
  return labels;
}

void finish_symbols(const lief::PeTables& file, const MappedSections& space,
                    std::vector<Address> labels, Image& image) {
  for (Symbol& symbol : image.symbols) {
    // As a landing pad is elsewhere, a handler is a part of its function.
    if (const std::string_view whole = function_of_handler(symbol.name); !whole.empty()) {
      symbol.name = image.texts[image.texts.intern(std::string(whole) + ".cold")];
    }
  }
  close_symbol_sizes(image, 0, std::move(labels), false);
  const Detail& detail = image.provenance.detail;
  if (detail.symbol_table || detail.map) carry_into_zeros(space, image);
  take_in_locators(space, image);
  follow_distances(file, space, image);
}

}  // namespace sizediff

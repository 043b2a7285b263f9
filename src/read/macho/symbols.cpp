#include <algorithm>
#include <unordered_map>

#include "read/macho/parts.h"
#include "read/map/object_table.h"

namespace sizediff {
namespace {

// From <mach-o/stab.h>. Together these entries are the debug map.
enum Stab : std::uint8_t {
  kGlobal = 0x20,
  kFunction = 0x24,
  kStatic = 0x26,
  kZeroStatic = 0x28,
  kBegin = 0x2e,
  kEnd = 0x4e,
  kSource = 0x64,
  kObjectFile = 0x66,
};
constexpr std::uint16_t kUsedByLoader = 0x10;
constexpr std::uint16_t kInnerEntry = 0x200;

// As Xcode strips: a program of all that it defines, and a library of what it does not export.
bool survives_strip(const MachOFile& file, const lief::MachOSymbol& symbol) {
  if (!is_external(symbol)) return false;
  return file.kind != BuildKind::Program || !is_defined(symbol) ||
         (symbol.description & kUsedByLoader) != 0;
}

// An assembler's label, or the number that `strip` leaves for a function.
bool is_nameless(std::string_view name) {
  return name.empty() || name.starts_with('l') || name.starts_with('L') ||
         name.starts_with("<redacted");
}

// For each entry of the symbol table, the address of what it stands for; 0 where it has none.
std::vector<Address> places_of(const MachOFile& file) {
  const std::vector<lief::MachOSymbol>& symbols = file.tables.symbols;
  std::unordered_map<std::string_view, Address> globals;
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].type == kGlobal) globals.emplace(file.names[i], 0);
  }
  std::vector<Address> places(symbols.size());
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const lief::MachOSymbol& symbol = symbols[i];
    const std::uint8_t type = symbol.type;
    if (i > 0 && (type == kEnd || (type == kFunction && file.names[i].empty()))) {
      places[i] = places[i - 1];
    } else if (is_defined(symbol) || type == kFunction || type == kStatic || type == kZeroStatic ||
               type == kBegin) {
      places[i] = symbol.value + file.shift;
    }
    if (globals.empty() || !is_defined(symbol) || !(is_external(symbol) || is_private(symbol)))
      continue;
    if (const auto found = globals.find(file.names[i]); found != globals.end())
      found->second = places[i];
  }
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    if (symbols[i].type == kGlobal) places[i] = globals[file.names[i]];
  }
  return places;
}

// An import is known by its slot, and an exception table by its function.
std::vector<Address> places_served(const MachOFile& file, const MappedSections& space,
                                   std::span<const Import> imports,
                                   std::span<const Pointer> exception_tables) {
  std::unordered_map<std::string_view, Address> slots;
  for (const Import& import : imports) {
    const Section* section = space.at(import.at);
    if (section != nullptr && section->purpose == Purpose::OffsetTable) {
      slots.emplace(import.name, import.at);
    }
  }
  std::vector<Address> places = places_of(file);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] != 0) {
      const auto table = std::ranges::lower_bound(exception_tables, places[i], {}, &Pointer::at);
      if (table != exception_tables.end() && table->at == places[i]) places[i] = table->target;
    } else if (is_external(file.tables.symbols[i])) {
      const auto slot = slots.find(source_name(file.names[i]));
      if (slot != slots.end()) places[i] = slot->second;
    }
  }
  return places;
}

struct StoredName {
  Address serves = 0;
  std::uint64_t size = 0;
  bool survives = false;
};

// Entries can share a name, or the end of one.
std::vector<StoredName> stored_names(const MachOFile& file, std::span<const Address> served) {
  const std::vector<lief::MachOSymbol>& symbols = file.tables.symbols;
  std::vector<std::pair<std::uint32_t, Index>> order;
  order.reserve(symbols.size());
  for (Index i = 0; i < symbols.size(); ++i) {
    if (!file.names[i].empty()) order.emplace_back(symbols[i].name, i);
  }
  std::sort(order.begin(), order.end());
  std::vector<StoredName> names;
  for (auto next = order.begin(); next != order.end();) {
    const std::uint64_t start = next->first;
    StoredName name = {.size = file.names[next->second].size() + 1};
    for (; next != order.end() && next->first == start; ++next) {
      if (name.serves == 0) name.serves = served[next->second];
      name.survives |= survives_strip(file, symbols[next->second]);
    }
    const std::uint64_t end = next != order.end() ? next->first : file.tables.header.names.size;
    name.size = std::min(name.size, end - start);
    names.push_back(name);
  }
  return names;
}

// A name adds to the trie what the one before it in order lacks, and a node: its address, its
// flags, two counts, the end of its edge and the way to it.
void give_export_trie(const MachOFile& file, Table& trie) {
  constexpr std::uint64_t kNodeSize = 8;
  std::vector<std::pair<std::string_view, Address>> exports;
  for (std::size_t i = 0; i < file.names.size(); ++i) {
    const lief::MachOSymbol& symbol = file.tables.symbols[i];
    if (is_external(symbol) && is_defined(symbol))
      exports.emplace_back(file.names[i], symbol.value);
  }
  std::sort(exports.begin(), exports.end());
  std::string_view before;
  for (const auto& [name, address] : exports) {
    trie.give(name.end() - std::ranges::mismatch(name, before).in1 + kNodeSize, address);
    before = name;
  }
}

}  // namespace

// A build can have no static symbol, but then each function has a global one.
bool has_symbol_table(const MachOFile& file) {
  std::vector<Address> named;
  for (const lief::MachOSymbol& symbol : file.tables.symbols) {
    if (!is_defined(symbol)) continue;
    if (!is_external(symbol)) return true;
    named.push_back(symbol.value - file.tables.header.base);
  }
  std::ranges::sort(named);
  return !named.empty() && std::ranges::all_of(file.tables.function_starts, [&](Address start) {
    return std::ranges::binary_search(named, start);
  });
}

bool has_debug_map(const MachOFile& file) {
  return std::ranges::count(file.tables.symbols, kObjectFile, &lief::MachOSymbol::type) > 0;
}

void add_symbols(const MachOFile& file, const MappedSections& space, bool all, Image& image) {
  constexpr std::string_view kThreadValue = "$tlv$init";
  // What a file has kept through `strip -x` is worth having.
  const bool keeps_globals = !all && !has_symbol_table(file);
  for (std::size_t i = 0; i < file.names.size(); ++i) {
    const lief::MachOSymbol& symbol = file.tables.symbols[i];
    if (!is_defined(symbol) || is_nameless(file.names[i]) ||
        !(all || keeps_globals || survives_strip(file, symbol))) {
      continue;
    }
    const Address address = symbol.value + file.shift;
    const Index index = space.index_at(address);
    if (index == kNoIndex) continue;
    const Section& section = image.sections[index];
    if (section.content > Content::Zero || section.purpose == Purpose::OffsetTable ||
        section.purpose == Purpose::Stubs || section.purpose == Purpose::Initializers) {
      continue;
    }
    // A mark at the end of one section lies at the start of the next.
    if (symbol.section == 0 || symbol.section > file.tables.sections.size()) continue;
    const lief::MachOSection& home = file.tables.sections[symbol.section - 1];
    if (symbol.value - home.address >= home.size) continue;
    std::string_view name = source_name(file.names[i]);
    if (name.ends_with(kThreadValue)) name.remove_suffix(kThreadValue.size());
    const bool local = !is_external(symbol);
    image.symbols.push_back(
        {.name = name,
         .address = address,
         .section = index,
         .kind = section.content == Content::Code ? SymbolKind::Function : SymbolKind::Variable,
         .local = local,
         .weak = is_weak(symbol),
         .hidden = local && is_private(symbol),
         .exported = survives_strip(file, symbol)});
  }
}

std::vector<Address> labelled_places(const MachOFile& file) {
  std::vector<Address> places;
  for (const lief::MachOSymbol& symbol : file.tables.symbols) {
    if (is_defined(symbol) && (symbol.description & kInnerEntry) == 0) {
      places.push_back(symbol.value + file.shift);
    }
  }
  return places;
}

void add_symbol_tables(const MachOFile& file, MeasureSet on_disk, const MappedSections& space,
                       std::span<const Import> imports, std::span<const Pointer> exception_tables,
                       LinkTables& tables, Image& image) {
  const lief::MachOHeader& header = file.tables.header;
  const std::vector<Address> served = places_served(file, space, imports, exception_tables);
  const std::vector<StoredName> names = stored_names(file, served);
  const auto stays = [&](bool survives) { return survives && !file.is_object(); };
  std::uint64_t entries_going = 0;
  for (const lief::MachOSymbol& symbol : file.tables.symbols) {
    entries_going += stays(survives_strip(file, symbol)) ? 0 : file.symbol_size();
  }
  std::uint64_t names_going = 0;
  for (const StoredName& name : names) names_going += stays(name.survives) ? 0 : name.size;
  if (file.is_object()) names_going = header.names.size;

  const MeasureSet unstripped = on_disk.with(Measure::Stripped, false);
  std::array entries = {Table(image, "[symbol table]", entries_going, unstripped, Purpose::Symbols),
                        Table(image, "[dynamic symbols]", header.symbols.size - entries_going,
                              on_disk, Purpose::DynamicSymbols)};
  std::array texts = {Table(image, "[symbol names]", names_going, unstripped, Purpose::Symbols),
                      Table(image, "[dynamic names]", header.names.size - names_going, on_disk,
                            Purpose::DynamicNames)};
  for (std::size_t i = 0; i < served.size(); ++i) {
    if (served[i] == 0) continue;
    entries[stays(survives_strip(file, file.tables.symbols[i]))].give(file.symbol_size(),
                                                                      served[i]);
  }
  for (const StoredName& name : names) {
    if (name.serves != 0) texts[stays(name.survives)].give(name.size, name.serves);
  }
  if (!file.is_object()) give_export_trie(file, tables[lief::LinkTable::Exports]);
}

void add_debug_map(const MachOFile& file, const MappedSections& space, Image& image) {
  const std::vector<Address> places = places_of(file);
  std::vector<Address> starts = labelled_places(file);
  for (const AddressRange& function : image.unwound_ranges) starts.push_back(function.address);
  std::ranges::sort(starts);
  ObjectTable objects;
  Index object = kNoIndex;
  // Of folded functions, the first keeps its object.
  std::unordered_map<Address, Text> sources;
  Text source = Text::Empty;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const std::uint8_t type = file.tables.symbols[i].type;
    // A unit gives its folder, its file and its object, and ends with an empty source.
    if (type == kSource) {
      source = image.texts.intern(file.names[i]);
      object = kNoIndex;
    }
    if (type == kObjectFile && !file.names[i].empty()) {
      object = objects.named(file.names[i]);
      objects[object].symbols_listed = SymbolsListed::All;
    }
    const Index index = space.index_at(places[i]);
    if (!is_stab(file.tables.symbols[i]) || object == kNoIndex || index == kNoIndex) continue;
    const Section& section = image.sections[index];
    if (section.content > Content::Zero || !sources.emplace(places[i], source).second) continue;
    const auto next = std::ranges::upper_bound(starts, places[i]);
    const Address end =
        std::min(next != starts.end() ? *next : ~Address{0}, section.address + section.size);
    image.input_sections.push_back({image.texts[image.texts.intern(section.name)], places[i],
                                    end - places[i], index, object, section.content});
  }
  std::ranges::sort(image.input_sections, {}, &InputSection::address);
  for (Symbol& symbol : image.symbols) {
    const auto found = sources.find(symbol.address);
    if (found != sources.end()) symbol.source = found->second;
  }
  image.objects = objects.release();
}

}  // namespace sizediff

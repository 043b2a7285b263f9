#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "read/map/lines.h"
#include "read/map/parsed_map.h"
#include "read/pe/parts.h"

namespace sizediff {
namespace {

using Difference = std::optional<std::string>;

void move_sections(ParsedMap& map, std::span<const Address> distances) {
  for (Index i = 0; i < map.sections.size(); ++i) {
    map.sections[i].address += distances[i];
    map.sections[i].load_address += distances[i];
  }
  for (MapRow& row : map.rows) row.address += distances[row.section];
  for (MapSymbol& symbol : map.symbols) symbol.address += distances[symbol.section];
}

// lld-link gives 0 where the file's is a hash.
Difference time_difference(const lief::PeTables& file, const ParsedMap& map) {
  constexpr std::size_t kHeading = 4096;
  std::string_view rest = after(map.text.text().substr(0, kHeading), "Timestamp is ");
  const std::uint64_t listed = take_number(rest, Notation::Hex).value_or(0);
  if (listed == 0 || listed == file.header.timestamp) return std::nullopt;
  return fmt::format("its timestamp is {:08x}, and the file's is {:08x}", listed,
                     file.header.timestamp);
}

// Its places are the number of a section, in their upper half, and an offset.
Difference move_numbered(const lief::PeTables& file, ParsedMap& map) {
  std::vector<Address> distances;
  distances.reserve(map.sections.size());
  for (const MapSection& section : map.sections) {
    const std::uint64_t number = section.address >> 32;
    const bool is_there = number >= 1 && number <= file.sections.size();
    if (!is_there && section.size > 0) {
      return fmt::format("{} is in the map, and not in the file", printable(section.name));
    }
    distances.push_back(
        is_there ? file.header.base + file.sections[number - 1].address - (number << 32) : 0);
  }
  move_sections(map, distances);
  return time_difference(file, map);
}

// Each linker divides and rounds the sections in its own way, but their code ends where the file's
// does.
Difference code_difference(const lief::PeTables& file, const MappedSections& space,
                           const ParsedMap& map) {
  // lld-link does not list the thunks that it adds for imports, nor the code that loads a library
  // late.
  const std::uint64_t unlisted = 16 + 32 * file.imports.size() + 256 * file.libraries.size();
  const auto text =
      std::ranges::find_if(file.sections, [&](const auto& it) { return file[it.name] == ".text"; });
  if (text == file.sections.end()) return std::nullopt;
  const Address start = file.header.base + text->address;
  if (!space.is_code(start)) return std::nullopt;
  std::uint64_t size = 0;
  for (const MapSection& section : map.sections) {
    if (section.size > 0 && section.address - start < text->size) {
      size = std::max(size, section.address - start + section.size);
    }
  }
  // GNU ld counts the whole last block, and its last row tells more.
  if (size == text->stored && map.linker == Linker::Gnu) {
    const auto passes = [&](const MapRow& row) {
      return !row.fill && row.address - start < size && row.end() - start > text->size;
    };
    if (std::ranges::none_of(map.rows, passes)) return std::nullopt;
  }
  if (size <= text->size && text->size - size < unlisted) return std::nullopt;
  return fmt::format(".text is {} in the map and {} in the file",
                     counted(static_cast<std::int64_t>(size), "byte"), with_commas(text->size));
}

// Microsoft's dialect has a row for every function, but for the static ones of some libraries.
Difference function_difference(const lief::PeTables& file, const ParsedMap& map) {
  std::vector<Address> starts;
  starts.reserve(map.rows.size());
  for (const MapRow& row : map.rows) starts.push_back(row.address);
  std::ranges::sort(starts);
  std::int64_t all = 0;
  std::int64_t unlisted = 0;
  for (const lief::PeFunction& function : file.functions) {
    if (function.whole != function.start) continue;
    ++all;
    unlisted += std::ranges::binary_search(starts, file.header.base + function.start) ? 0 : 1;
  }
  if (!map.complete || unlisted * 2 <= all) return std::nullopt;
  return fmt::format("it lacks {} of the file's {}", with_commas(unlisted),
                     counted(all, "function"));
}

// What -ffunction-sections and -fdata-sections put after a `$` here, they put after a dot in ELF.
void respell_rows(ParsedMap& map) {
  for (MapRow& row : map.rows) {
    const std::string_view family = before(row.name, "$");
    const std::string_view symbol = after(row.name, "$");
    if (purpose_by_name(family) != Purpose::General || is_compilers_label(symbol) ||
        symbol == "zzz")
      continue;
    row.name = map.keep(fmt::format("{}.{}", family == ".rdata" ? ".rodata" : family, symbol));
  }
}

// Where the file's section ends, or its stored part does. A row reaches to the next name, so what
// follows a string in it is other data.
void cut_rows(const MappedSections& space, ParsedMap& map) {
  std::vector<MapRow> rows;
  rows.reserve(map.rows.size());
  for (MapRow row : map.rows) {
    const Address end = row.end();
    for (int part = 0; part < 3 && row.address < end; ++part, row.address += row.size) {
      const Section* section = space.at(row.address);
      if (section == nullptr) break;
      row.size = std::min(end, section->address + section->size) - row.address;
      if (row.kind == SectionKind::Strings && map.linker == Linker::Msvc) {
        const std::size_t length =
            as_text(space.bytes_from(row.address)).substr(0, row.size).find('\0');
        if (length != std::string_view::npos) row.size = length + 1;
        rows.push_back(row);
        row.kind = SectionKind::Unknown;
      } else {
        rows.push_back(row);
      }
    }
  }
  map.rows = std::move(rows);
}

}  // namespace

Difference fit_map(const lief::PeTables& file, const MappedSections& space, ParsedMap& map) {
  if (map.linker == Linker::Msvc) {
    if (Difference difference = move_numbered(file, map)) return difference;
    if (Difference difference = function_difference(file, map)) return difference;
  } else if (map.linker == Linker::LldLink) {
    move_sections(map, std::vector(map.sections.size(), file.header.base));
  } else if (map.linker == Linker::Gnu) {
    respell_rows(map);
  } else {
    return fmt::format("it is a map of {}, which does not link PE files", name_of(map.linker));
  }
  if (Difference difference = code_difference(file, space, map)) return difference;
  cut_rows(space, map);
  std::erase_if(map.symbols, [&](const MapSymbol& symbol) {
    const Section* section = space.at(symbol.address);
    return section == nullptr || section->content > Content::Zero ||
           section->purpose == Purpose::OffsetTable || is_compilers_label(symbol.name);
  });
  // The unwind table tells where a function ends.
  for (MapSymbol& symbol : map.symbols) symbol.size = 0;
  return std::nullopt;
}

}  // namespace sizediff

// lld. Before version 7 its maps had one address column, as those of `lld-link /lldmap` still have.
#include "read/map/dialects/column_layout.h"

namespace sizediff {
namespace {

bool has_load_addresses(std::string_view heading) {
  return starts_with_words(heading, "VMA LMA Size Align Out");
}

bool recognises(std::string_view line) {
  return has_load_addresses(line) || starts_with_words(line, "Address Size Align Out");
}

// A PE file's first section follows its page of headers, and lld-link gives a page as its
// alignment.
bool starts_pe_file(Lines lines) {
  std::string_view line;
  return lines.next(line) && take_word(line) == "00001000" && take_number(line, Notation::Hex) &&
         take_word(line) == "4096";
}

// A PE file keeps its zero-filled variables at the end of .data, and does not store them.
void split_off_zeros(ParsedMap& map, Index data) {
  const Address end = map.sections[data].address + map.sections[data].size;
  Address start = end;
  for (const MapRow& row : map.rows) {
    if (row.section != data) continue;
    start = row.kind == SectionKind::Zeros ? std::min(start, row.address) : end;
  }
  if (start == end) return;
  map.sections[data].size -= end - start;
  const Index zeros = map.add_section({.name = ".bss",
                                       .address = start,
                                       .load_address = start,
                                       .size = end - start,
                                       .content = Content::Zero,
                                       .stored = false,
                                       .writable = true});
  const auto move = [&](auto& claims) {
    for (auto& claim : claims) {
      if (claim.section == data && claim.address >= start) claim.section = zeros;
    }
  };
  move(map.rows);
  move(map.symbols);
}

void read_as_pe_file(ParsedMap& map) {
  map.linker = Linker::LldLink;
  map.layout = Layout::NotElf;
  map.states_flags = true;
  // Nothing marks the end, but rows reach that of their section unless the linker made it.
  const MapSection& last = map.sections.back();
  map.complete = last.name == ".reloc" || last.name == ".rsrc" ||
                 (!map.rows.empty() && map.rows.back().end() == last.address + last.size);
  // What follows `$` orders the input sections, as in `.text$mn`.
  for (MapRow& row : map.rows) row.name = before(row.name, "$");
  Index data = kNoIndex;
  for (Index i = 0; i < map.sections.size(); ++i) {
    MapSection& section = map.sections[i];
    const SectionKind kind = kind_of_section(section.name);
    section.content = content_of(kind);
    section.allocated = kind != SectionKind::NotLoaded;
    section.stored = kind != SectionKind::Zeros;
    section.writable = kind == SectionKind::Variables || kind == SectionKind::Zeros;
    if (section.name == ".data") data = i;
  }
  if (data != kNoIndex) split_off_zeros(map, data);
}

void parse(Lines& lines, ParsedMap& map) {
  std::string_view heading;
  while (lines.next(heading) && !recognises(heading)) {
  }
  const bool load_addresses = has_load_addresses(heading);
  // The first column is as wide as an address.
  if (heading.find(load_addresses ? "LMA" : "Size") < 16) map.long_size = 4;
  const bool like_pe_file = !load_addresses && starts_pe_file(lines);
  read_columns(lines, {load_addresses}, map);
  // Only an ELF file has the .shstrtab that makes a map complete.
  if (like_pe_file && !map.complete && !map.sections.empty()) read_as_pe_file(map);
}

}  // namespace

const Dialect kLldDialect = {Linker::Lld, recognises, parse};

}  // namespace sizediff

#include "read/map/parsed_map.h"

#include <algorithm>

#include "base/fail.h"
#include "base/prose.h"
#include "read/input_limits.h"

namespace sizediff {
namespace {

void check_count(const ParsedMap& map, std::size_t count, std::size_t limit,
                 std::string_view what) {
  if (count < limit) return;
  fail("{} has over {} {}, which is past the limit for a map.", map.text.path(),
       with_commas(static_cast<std::int64_t>(limit)), what);
}

}  // namespace

Index ParsedMap::add_section(const MapSection& section) {
  check_count(*this, sections.size(), kMostMapSections, "sections");
  if (section.size > ~std::max(section.address, section.load_address)) return kNoIndex;
  sections.push_back(section);
  return static_cast<Index>(sections.size() - 1);
}

void ParsedMap::add_row(MapRow row) {
  const MapSection section = row.section == kNoIndex ? MapSection{} : sections[row.section];
  const std::uint64_t offset = row.address - section.address;
  if (offset >= section.size) {
    // After a section's line that was not understood, its rows come under the section before.
    const bool after_damage = !unread_lines.empty() && unread_lines.back().section == row.section;
    const bool astray = after_damage || (row.section != kNoIndex && offset > section.size &&
                                         row.object != kNoIndex);
    if (astray && !is_merged_section(row.name) && row.kind != SectionKind::NotLoaded)
      lost_bytes += std::min(row.size, kLargestInput);
    return;
  }
  if (row.size == 0) return;
  row.size = std::min(row.size, section.size - offset);
  check_count(*this, rows.size(), kMostMapRows, "input sections");
  rows.push_back(row);
}

void ParsedMap::add_fill(Index section, Address address, std::uint64_t size) {
  add_row({.name = "*fill*", .address = address, .size = size, .section = section, .fill = true});
}

void ParsedMap::add_region(const Region& region, RegionAccess access) {
  check_count(*this, regions.size(), kMostRegions, "memory regions");
  regions.push_back(region);
  regions.back().access = access;
}

void ParsedMap::note_unread(std::uint64_t line, Index section) {
  check_count(*this, unread_lines.size(), kMostUnreadLines, "lines that are not understood");
  unread_lines.push_back({line, section});
}

SectionFinder::SectionFinder(const std::vector<MapSection>& sections) {
  for (Index i = 0; i < sections.size(); ++i) {
    const MapSection& section = sections[i];
    if (section.allocated && section.size > 0)
      entries_.push_back({section.address, section.size, i});
  }
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.address < b.address; });
}

Index SectionFinder::at(Address address) const {
  const auto next = std::partition_point(entries_.begin(), entries_.end(),
                                         [&](const Entry& e) { return e.address <= address; });
  if (next == entries_.begin()) return kNoIndex;
  const Entry& entry = *std::prev(next);
  return address - entry.address < entry.size ? entry.section : kNoIndex;
}

void add_listed_symbols(ParsedMap& map, const std::vector<MapSymbol>& symbols) {
  const SectionFinder sections(map.sections);
  for (MapSymbol symbol : symbols) {
    symbol.section = sections.at(symbol.address);
    if (symbol.section != kNoIndex) map.symbols.push_back(symbol);
  }
}

}  // namespace sizediff

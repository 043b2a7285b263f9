#include "read/map/map_damage.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/prose.h"

namespace sizediff {
namespace {

// For each section, the bytes that no row accounts for.
std::vector<std::int64_t> unlisted_bytes(const ParsedMap& map) {
  std::vector<std::int64_t> bytes;
  bytes.reserve(map.sections.size());
  for (const MapSection& section : map.sections) {
    bytes.push_back(static_cast<std::int64_t>(section.size));
  }
  for (const MapRow& row : map.rows) bytes[row.section] -= static_cast<std::int64_t>(row.size);
  return bytes;
}

// Some dialects list all sections first and their contents later, so the cut is after the last row.
std::string cut_warning(const ParsedMap& map, std::string_view text) {
  const Index last = map.rows.empty() ? 0 : map.rows.back().section;
  const Address listed_to = map.rows.empty() ? map.sections[0].address : map.rows.back().end();
  std::uint64_t unlisted = map.sections[last].address + map.sections[last].size - listed_to;
  std::string_view where = unlisted > 0 ? map.sections[last].name : "";
  for (Index i = last + 1; i < map.sections.size(); ++i) {
    if (unlisted == 0) where = map.sections[i].name;
    unlisted += map.sections[i].size;
  }
  const std::string start =
      fmt::format("{} is cut short at line {}", map.text.path(), with_commas(line_count(text)));
  if (unlisted == 0) {
    return fmt::format("{}, after {} ({}): whatever it listed later is missing.", start,
                       printable(map.sections[last].name),
                       counted(static_cast<std::int64_t>(map.sections[last].size), "byte"));
  }
  return fmt::format("{}, in {}: {} have no object, and whatever it listed later is missing.",
                     start, printable(where), counted(static_cast<std::int64_t>(unlisted), "byte"));
}

std::string unread_warning(const ParsedMap& map) {
  std::vector<std::int64_t> unlisted = unlisted_bytes(map);
  std::int64_t unowned = 0;
  std::vector<std::string> numbers;
  for (const UnreadLine& line : map.unread_lines) {
    numbers.push_back(std::to_string(line.number));
    if (line.section != kNoIndex) unowned += std::exchange(unlisted[line.section], 0);
  }
  const bool one = numbers.size() == 1;
  std::string warning = fmt::format("{}: {} {} {} not understood, which leaves {} with no object",
                                    map.text.path(), one ? "line" : "lines", listed(numbers, 5),
                                    one ? "was" : "were", counted(unowned, "byte"));
  if (map.lost_bytes > 0) {
    warning += fmt::format(" and {} uncounted",
                           counted(static_cast<std::int64_t>(map.lost_bytes), "byte"));
  }
  return warning + ".";
}

// Lines can be gone without a trace but in the figures. GNU ld has a row for every byte, but for
// some padding at the end of a section.
void warn_of_missing_lines(ParsedMap& map) {
  const auto warn = [&](const std::string& sign) {
    map.warnings.push_back(
        {fmt::format("{} has lost lines: {}.", map.text.path(), sign), WarningKind::MapDamaged});
  };
  if (map.lost_bytes > 0) {
    return warn(counted(static_cast<std::int64_t>(map.lost_bytes), "byte") +
                " of input sections lie outside the section that they are listed under");
  }
  if (map.linker != Linker::Gnu) return;
  std::vector<std::int64_t> unlisted = unlisted_bytes(map);
  for (std::size_t i = 0; i + 1 < map.rows.size(); ++i) {
    const MapRow& row = map.rows[i];
    if (map.rows[i + 1].section == row.section) continue;
    const MapSection& section = map.sections[row.section];
    unlisted[row.section] -= static_cast<std::int64_t>(section.address + section.size - row.end());
  }
  for (std::size_t i = 0; i < unlisted.size(); ++i) {
    if (unlisted[i] <= 0) continue;
    return warn(fmt::format("no row accounts for {} of {}", counted(unlisted[i], "byte"),
                            printable(map.sections[i].name)));
  }
}

}  // namespace

std::int64_t line_count(std::string_view text) {
  return std::count(text.begin(), text.end(), '\n') + (text.ends_with('\n') ? 0 : 1);
}

void warn_of_damage(ParsedMap& map, std::string_view text) {
  if (!map.complete) map.warnings.push_back({cut_warning(map, text), WarningKind::MapDamaged});
  if (!map.unread_lines.empty())
    map.warnings.push_back({unread_warning(map), WarningKind::MapDamaged});
  if (map.complete && map.unread_lines.empty()) warn_of_missing_lines(map);
}

}  // namespace sizediff

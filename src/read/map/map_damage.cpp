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

}  // namespace

std::int64_t line_count(std::string_view text) {
  return std::count(text.begin(), text.end(), '\n') + (text.ends_with('\n') ? 0 : 1);
}

void warn_of_damage(ParsedMap& map, std::string_view text) {
  if (!map.complete) map.warnings.push_back({cut_warning(map, text), WarningKind::MapDamaged});
  if (!map.unread_lines.empty())
    map.warnings.push_back({unread_warning(map), WarningKind::MapDamaged});
}

}  // namespace sizediff

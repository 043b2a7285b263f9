#include "read/map/parse_map.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/fail.h"
#include "base/prose.h"
#include "read/input_limits.h"
#include "read/map/dialects/dialect.h"
#include "read/map/map_damage.h"
#include "read/map/map_text.h"
#include "read/map/string_pools.h"

namespace sizediff {
namespace {

constexpr std::array kDialects = {&kGnuDialect,  &kGoldDialect,    &kLldDialect,
                                  &kMoldDialect, &kArmlinkDialect, &kIarDialect,
                                  &kTiDialect,   &kAppleDialect,   &kMsvcDialect};

// No dialect's telling line is longer.
constexpr std::size_t kLongestHeading = 200;

std::string_view without_byte_order_mark(std::string_view text) {
  take_prefix(text, "\xef\xbb\xbf");
  return text;
}

const Dialect* dialect_of(std::string_view text) {
  Lines lines(without_byte_order_mark(text.substr(0, kLargestMap)));
  for (std::string_view line; lines.next(line);) {
    if (line.empty() || line.size() > kLongestHeading) continue;
    if (line.find('\0') != std::string_view::npos) return nullptr;
    line = trimmed(line);
    for (const Dialect* dialect : kDialects) {
      if (dialect->recognises(line)) return dialect;
    }
  }
  return nullptr;
}

// The tables that GNU ld and gold write first can run for megabytes before the map itself.
bool starts_like_gnu_map(std::string_view text) {
  text = text.substr(0, 1 << 16);
  return text.find('\0') == std::string_view::npos &&
         (contains(text, "Archive member included") || contains(text, "Discarded input sections") ||
          contains(text, "Memory Configuration"));
}

ParsedMap parse_as(const Dialect& dialect, const InputFile& plain, std::string_view text) {
  ParsedMap map;
  map.linker = dialect.linker;
  map.text = plain;
  Lines lines(text);
  dialect.parse(lines, map);
  return map;
}

template <typename Item>
void sort_by_place(std::vector<Item>& items) {
  const auto earlier = [](const Item& a, const Item& b) {
    return std::tie(a.section, a.address) < std::tie(b.section, b.address);
  };
  if (!std::is_sorted(items.begin(), items.end(), earlier)) {
    std::stable_sort(items.begin(), items.end(), earlier);
  }
}

// GNU ld lists an input section whose strings went into another's pool with the size that it had,
// at the address of whatever comes next. So of two rows that overlap, the later one is there.
void resolve_overlaps(std::vector<MapRow>& rows) {
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    if (rows[i + 1].section != rows[i].section) continue;
    rows[i].size = std::min(rows[i].size, rows[i + 1].address - rows[i].address);
  }
  std::erase_if(rows, [](const MapRow& row) { return row.size == 0; });
}

void check_sections(const ParsedMap& map, std::string_view text) {
  std::uint64_t total = 0;
  for (const MapSection& section : map.sections)
    total += std::min(section.size, kLargestMappedProgram);
  if (total >= kLargestMappedProgram) {
    fail("{} is damaged: its sections add up to {} TiB or more.", map.text.path(),
         kLargestMappedProgram >> 40);
  }
  if (total > 0) return;
  fail(
      "{} is a map of {} that ends at line {} without listing any section. It may be cut short, "
      "or the link may have stopped early.",
      map.text.path(), name_of(map.linker), with_commas(line_count(text)));
}

}  // namespace

bool holds_map(std::string_view text) {
  return starts_like_gnu_map(text) || dialect_of(text) != nullptr;
}

ParsedMap parse_map(const InputFile& file) {
  const InputFile plain = plain_text_of(file);
  const std::string_view text = without_byte_order_mark(plain.text());
  if (text.empty()) fail("{} is empty.", file.path());
  if (text.size() > kLargestMap) {
    fail("{} is over the limit of {} GiB for a map.", file.path(), kLargestMap >> 30);
  }
  const Dialect* dialect = dialect_of(text);
  if (dialect == nullptr && starts_like_gnu_map(text)) dialect = &kGnuDialect;
  if (dialect == nullptr) {
    std::vector<std::string> linkers;
    linkers.reserve(std::size(kDialects));
    for (const Dialect* known : kDialects) linkers.push_back(name_of(known->linker));
    fail("{} is not a linker map. sizediff reads those of {}.", file.path(),
         listed(linkers, linkers.size()));
  }
  ParsedMap map = parse_as(*dialect, plain, text);
  // Half a line may hold half a number, or half a name.
  if (!map.complete && !text.ends_with('\n')) {
    map = parse_as(*dialect, plain, text.substr(0, text.rfind('\n') + 1));
  }
  check_sections(map, text);
  split_pools(map);
  sort_by_place(map.rows);
  sort_by_place(map.symbols);
  resolve_overlaps(map.rows);
  if (map.processor == Processor::Unknown &&
      std::any_of(map.sections.begin(), map.sections.end(),
                  [](const MapSection& section) { return section.name.starts_with(".ARM."); })) {
    map.processor = Processor::Arm;
  }
  warn_of_damage(map, text);
  return map;
}

}  // namespace sizediff

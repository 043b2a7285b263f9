#include "report/package/namespace_note.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/prose.h"
#include "report/rows.h"

namespace sizediff {
namespace {

// A few names are worth giving if they have this part of a change.
constexpr std::int64_t kTellingPart = 4;
constexpr std::size_t kMostNamespaces = 4;

bool has_telling_items(const Finding& finding) {
  std::int64_t bytes = 0;
  for (const Evidence& item : finding.evidence) bytes += item.listed ? item.bytes.value_or(0) : 0;
  return std::abs(bytes) * kTellingPart >= std::abs(finding.delta);
}

}  // namespace

void add_namespace_note(const Comparison& comparison, Measure measure, const PieceFilter& filter,
                        std::vector<Finding>& findings) {
  if (findings.empty() || has_telling_items(findings[0])) return;
  const std::int64_t delta = delta_of(findings);
  std::map<std::string, std::int64_t> by_name;
  for (const Row& row : group_rows(comparison, std::array{Dimension::Namespace}, measure, filter)) {
    const std::string& name = row.labels[0];
    if (!name.starts_with('['))
      by_name[name.substr(0, name.find("::"))] += row.new_size - row.old_size;
  }
  std::vector<std::pair<std::int64_t, std::string>> largest;
  for (const auto& [name, bytes] : by_name) {
    if (bytes != 0 && (bytes < 0) == (delta < 0)) largest.emplace_back(std::abs(bytes), name);
  }
  std::ranges::sort(largest, std::greater());
  largest.resize(std::min(largest.size(), kMostNamespaces));
  std::int64_t named = 0;
  std::vector<std::string> items;
  for (const auto& [bytes, name] : largest) {
    named += bytes;
    items.push_back(fmt::format("{} ({})", name, with_sign(by_name[name])));
  }
  if (items.empty() || named * kTellingPart < std::abs(delta)) return;
  findings[0].evidence.push_back(
      {.text = "in the whole file, by namespace: " + listed(items, kMostNamespaces),
       .listed = true});
}

}  // namespace sizediff

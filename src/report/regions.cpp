#include "report/regions.h"

#include <fmt/format.h>

#include <algorithm>

namespace sizediff {

const Region* find_region(const BuildSummary& build, const std::string& name) {
  const auto found = std::find_if(build.regions.begin(), build.regions.end(),
                                  [&](const Region& region) { return region.name == name; });
  return found == build.regions.end() ? nullptr : &*found;
}

std::vector<RegionChange> region_changes(const Report& report) {
  std::vector<RegionChange> changes;
  changes.reserve(report.new_build.regions.size());
  for (const Region& region : report.new_build.regions) changes.push_back({region});
  if (changes.empty() || !report.old_build || report.old_build->regions.empty()) return changes;
  for (RegionChange& change : changes) {
    const Region& now = change.now;
    const Region* before = find_region(*report.old_build, now.name);
    change.before = before != nullptr ? *before : Region{now.name, now.origin, now.length, 0};
  }
  for (const Region& region : report.old_build->regions) {
    if (region.used != 0 && find_region(report.new_build, region.name) == nullptr) {
      changes.push_back({Region{region.name}, region});
    }
  }
  return changes;
}

bool is_about_memory(const Report& report) {
  return (report.measure == Measure::Load || report.measure == Measure::Ram) &&
         (!report.new_build.regions.empty() ||
          (report.old_build && !report.old_build->regions.empty()));
}

std::int64_t excess_of(const Region& region) {
  return region.used > region.length ? static_cast<std::int64_t>(region.used - region.length) : 0;
}

bool is_limited(const Region& region) { return region.length < std::uint64_t{1} << 62; }

std::string fullness_of(const Region& region) {
  if (region.length == 0) return "-";
  return fmt::format("{:.1f}%",
                     100 * static_cast<double>(region.used) / static_cast<double>(region.length));
}

}  // namespace sizediff

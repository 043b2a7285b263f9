// Which ledgers a job needs. A build can be read at several levels of detail, and this is the one
// place that chooses among them. It touches no file.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "ci/budgets/budget.h"
#include "read/provenance.h"

namespace sizediff {

// Sizes and sections, and no more than it takes to get them.
inline constexpr Detail kSizesOnDisk = {.map = false, .debug_info = false, .code = false};

// What is read of a build that has the detail `offered`. `quick` leaves out disassembly and DWARF.
constexpr Detail detail_to_read(const Detail& offered, bool quick) {
  return poorer_of(offered, {.debug_info = !quick, .code = !quick});
}

// The level at which two builds can be compared.
Detail common_detail(const std::array<Detail, 2>& own);

// Arrays have the old build first.
struct ComparisonPlan {
  // Both at the level of the one that tells less, so that missing detail never shows as change.
  Detail compared;
  // The new build again, so that no budget passes because the old one tells less.
  std::optional<Detail> for_gate;
  // A file that is compared as its map alone is read at kSizesOnDisk too.
  std::array<bool, 2> sizes_on_disk = {};
};

// `own` is what each build would be read at by itself.
ComparisonPlan plan_comparison(const std::array<Detail, 2>& own, std::span<const Budget> budgets);

// The levels that a snapshot keeps, the fullest first: each at which a comparison can have it.
std::vector<Detail> plan_snapshot(const Detail& own);

}  // namespace sizediff

// A report as a value. JSON holds all of it that text, Markdown and CSV use, so those can be
// rendered from a stored report as well as from a fresh one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "explain/explanation.h"
#include "explain/paging.h"
#include "explain/savings/plan.h"
#include "ledger/dimension.h"

namespace sizediff {

// A model that is linked into a build.
struct ModelSummary {
  // Its symbol, or its address where it has none.
  std::string name;
  std::string format;
  std::int64_t bytes = 0;
  // As "5 operators, int8".
  std::string summary;
};

// By Measure; nothing where the input cannot give it.
using Totals = std::array<std::optional<std::int64_t>, kMeasures.size()>;

// A build's code for one architecture of GPU.
struct GpuSummary {
  std::string architecture;
  std::int64_t bytes = 0;
  std::int64_t unpacked = 0;
  // Some of it is compressed, and its kernels have shares of that.
  bool has_shares = false;
};

struct BuildSummary {
  std::string path;
  std::optional<std::string> map;
  Totals totals;
  std::string processor;
  std::string linker;
  std::vector<std::string> runtimes;
  std::vector<Region> regions;
  std::optional<Paging> paging;
  std::vector<ModelSummary> models;
  std::vector<GpuSummary> gpu;

  std::optional<std::int64_t> total(Measure measure) const {
    return totals[static_cast<std::size_t>(measure)];
  }
};

struct Row {
  // One for each of Report::by.
  std::vector<std::string> labels;
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;
  // The part of the delta that is matched bytes changing their label.
  std::int64_t moved = 0;
};

// How one limit of --max-growth or --budget fared.
struct BudgetResult {
  enum class Kind : std::uint8_t { Size, Growth, Forbidden };
  enum class Status : std::uint8_t { Met, Exceeded, Accepted };

  // What is limited: "load", "region FLASH", "operator aten::add.out".
  std::string subject;
  Kind kind = Kind::Size;
  Status status = Status::Met;
  std::int64_t limit = 0;
  std::int64_t actual = 0;
  // One sentence: the limit, the figure, and by how much it is over.
  std::string summary;
  // The findings behind a breach.
  std::vector<Finding> findings;
  // What the limit is set in: a region, or else a measure. A `forbid` has neither.
  std::string region;
  std::optional<Measure> measure;
};

struct Rename {
  std::string old_label;
  std::string new_label;
};

struct RegionFindings {
  std::string region;
  std::vector<Finding> findings;
};

// A file in a package or folder, or one slice of such a file.
struct PackageFile {
  // In `show` every file is the same.
  enum class Status : std::uint8_t { Same, Changed, Added, Removed };

  std::string path;
  // Where it had another in the old build; else empty.
  std::string old_path;
  Status status = Status::Same;
  // What a binary runs on. Empty for any other file, and where unknown.
  std::string architecture;
  std::string platform;
  // What it is, where it may hold code and could not be looked into: "Mach-O".
  std::string unread;
  // Within the report's filters.
  Totals old_totals;
  Totals new_totals;
  // Why a binary changed. They sum to its change in the report's measure, or for `download` in
  // `file`.
  std::vector<Finding> findings;
  // An earlier file that changed for the same reason; else empty.
  std::string like;
};

// In Report::without_operator: all of a library's symbols that are too small for a row.
inline constexpr std::string_view kOtherSymbols = "[other symbols]";

inline std::int64_t delta_of(const std::vector<Finding>& findings) {
  std::int64_t sum = 0;
  for (const Finding& finding : findings) sum += finding.delta;
  return sum;
}

struct Report {
  // Absent for `show`, whose build is `new_build` and whose rows have only `new_size`.
  std::optional<BuildSummary> old_build;
  BuildSummary new_build;
  Measure measure = Measure::Load;
  std::vector<Dimension> by;
  // What the user asked for by name, the page does not change for something more telling.
  bool measure_is_given = false;
  bool by_is_given = false;
  // As given: DIM=GLOB.
  std::vector<std::string> filters;
  std::int64_t delta = 0;
  // Every row, changed or not; the largest change, or size, first.
  std::vector<Row> rows;
  // Rows give the members of these their new name in both builds.
  std::vector<Rename> renamed_archives;
  // At most one of each kind; the largest in the direction of the delta first.
  std::vector<Finding> findings;
  std::vector<Diagnosis> diagnoses;
  std::vector<BudgetResult> budgets;
  // The reason given with --accept.
  std::optional<std::string> accepted;
  std::vector<std::string> warnings;
  // Why `ram` changed, in a report on `load` where that matters more; else empty.
  std::vector<Finding> ram_findings;
  // The row that has no label at all, divided by section: a stack, say. Each has that one label.
  std::vector<Row> unlabelled;
  // In the default table by operator: the bytes that have none. The labels are a library, which is
  // an archive or an object outside any, and a symbol.
  std::vector<Row> without_operator;
  // For each region that changed or overflows, whatever the measure and the filters.
  std::vector<RegionFindings> region_findings;
  // Of a package or folder; the largest change, or size, first.
  std::vector<PackageFile> files;
  // Of the new build: for `show`, for `savings`, and where a budget fails.
  std::optional<SavingsPlan> savings;
  // It is the report of `savings`, which has the whole plan and no table.
  bool is_plan = false;

  std::int64_t ram_delta() const { return delta_of(ram_findings); }
};

}  // namespace sizediff

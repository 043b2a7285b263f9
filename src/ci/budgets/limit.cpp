#include "ci/budgets/limit.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/glob.h"
#include "base/prose.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;
using Status = BudgetResult::Status;

struct Measured {
  std::string subject;
  GroupSize size;
  // What a percentage of size is of.
  std::int64_t capacity = 0;
  // The bytes that explain a breach.
  PieceFilter pieces;
  Measure measure = Measure::Load;
  // The name of a region that is measured as the linker does; else empty.
  std::string region;
};

bool any(const std::vector<bool>& flags) {
  return std::find(flags.begin(), flags.end(), true) != flags.end();
}

// A limit on a zeroed buffer that forgets `measure: ram` would pass for ever.
void require_measure_if_only_in_ram(const Budget& budget, const BudgetedBuilds& builds,
                                    const PieceFilter& pieces, const GroupSize& load) {
  if (budget.measure || load.old_size != 0 || load.new_size != 0) return;
  if (size_of(builds, pieces, Measure::Ram).new_size == 0) return;
  fail("{}: {} has no bytes in load, the default measure. Add `measure: ram`.", budget.origin,
       subject_of(budget));
}

Measured measure_group(const Budget& budget, const BudgetedBuilds& builds) {
  const Measure measure = budget.measure.value_or(Measure::Load);
  require_measure_for(budget, builds.new_build);
  if (builds.comparison != nullptr && budget.kind == Kind::Growth) {
    require_measure_for(budget, builds.comparison->old_build);
  }
  PieceFilter pieces = pieces_of(builds, filters_of(budget.group), measure);
  if (!budget.group.empty() && !any(pieces.old_pieces) && !any(pieces.new_pieces)) {
    fail("{}: nothing matches {}. `sizediff show BUILD --by {}` lists the labels{}.", budget.origin,
         subject_of(budget), name_of(budget.group[0].dimension),
         builds.new_build.provenance.detail.code ? "" : "; here no code was looked into");
  }
  const GroupSize size = size_of(builds, pieces, measure);
  require_measure_if_only_in_ram(budget, builds, pieces, size);
  return {subject_of(budget), size, 0, std::move(pieces), measure};
}

std::int64_t used_before(const Budget& budget, const Ledger& old_build, const Region& region) {
  if (old_build.provenance.regions.empty() && budget.kind == Kind::Growth) {
    fail("{}: {} has no memory regions, so the growth of {} is unknown.", budget.origin,
         old_build.provenance.path, region.name);
  }
  for (const Region& old : old_build.provenance.regions) {
    if (old.name == region.name) return static_cast<std::int64_t>(old.used);
  }
  return 0;
}

// The figures are the linker's. Its largest symbols are those of the measure that sees more of the
// region.
Measured measure_region(const Budget& budget, const BudgetedBuilds& builds, const Region& region) {
  Measured measured = {"region " + region.name, {}, static_cast<std::int64_t>(region.length)};
  measured.region = region.name;
  std::int64_t most = -1;
  for (const Measure measure : {Measure::Load, Measure::Ram}) {
    PieceFilter pieces = pieces_of(builds, {{Dimension::Region, region.name}}, measure);
    const std::int64_t size = size_of(builds, pieces, measure).new_size;
    if (size <= most) continue;
    most = size;
    measured.pieces = std::move(pieces);
    measured.measure = measure;
  }
  measured.size.new_size = static_cast<std::int64_t>(region.used);
  if (builds.comparison != nullptr) {
    measured.size.old_size = used_before(budget, builds.comparison->old_build, region);
  }
  return measured;
}

// A comparison with a build that has no map has none.
const std::vector<Region>& regions_of(const BudgetedBuilds& builds) {
  const std::vector<Region>& regions = builds.new_build.provenance.regions;
  return regions.empty() && builds.fuller != nullptr ? builds.fuller->provenance.regions : regions;
}

std::vector<Measured> measure_regions(const Budget& budget, const BudgetedBuilds& builds) {
  std::vector<Measured> all;
  std::vector<std::string> names;
  for (const Region& region : regions_of(builds)) {
    names.push_back(region.name);
    if (glob_matches(budget.group[0].glob, region.name)) {
      all.push_back(measure_region(budget, builds, region));
    }
  }
  if (all.empty()) {
    fail("{}: nothing matches {}. {}.", budget.origin, subject_of(budget),
         names.empty() ? "The build has no regions: they come from its map, or from --region"
                       : "The regions are " + listed(names, names.size()));
  }
  return all;
}

std::string change_in_words(std::int64_t growth) {
  if (growth == 0) return "did not grow";
  return (growth > 0 ? "grew by " : "shrank by ") + counted(std::abs(growth), "byte");
}

std::string summary_of(const Budget& budget, const BudgetResult& result, std::int64_t left_out) {
  const std::string figure = budget.kind == Kind::Size ? "is " + counted(result.actual, "byte")
                                                       : change_in_words(result.actual);
  const std::string standing =
      result.status == Status::Met ? "within" : with_commas(result.actual - result.limit) + " over";
  const std::string share =
      budget.limit.is_percentage ? " (" + budget.limit.percentage() + ")" : "";
  const std::string aside = left_out == 0
                                ? ""
                                : fmt::format(" That leaves out {} that only changed label.",
                                              counted(std::abs(left_out), "byte"));
  return fmt::format("{} {}, {} the limit of {}{}.{}", result.subject, figure, standing,
                     with_commas(result.limit), share, aside);
}

void explain_breach(BudgetResult& result, const BudgetedBuilds& builds, const Measured& measured) {
  if (builds.comparison != nullptr) {
    result.findings = measured.region.empty()
                          ? find_changes(*builds.comparison, measured.measure, measured.pieces)
                          : find_region_changes(*builds.comparison, measured.region);
  }
  if (result.findings.empty()) {
    result.summary +=
        largest_symbols(builds.new_build, measured.pieces.new_pieces, measured.measure);
  }
}

// Bytes that change their label are never growth. Nor do they break a limit on size, where it is
// the labelling that has changed and not the build.
BudgetResult judge(const Budget& budget, const BudgetedBuilds& builds, const Measured& measured) {
  const GroupSize& size = measured.size;
  const bool growth = budget.kind == Kind::Growth;
  BudgetResult result = {.subject = measured.subject, .kind = budget.kind};
  result.limit = budget.limit.of(growth ? size.old_size : measured.capacity);
  const bool excused = builds.is_relabelled() && size.moved > 0 && size.new_size > result.limit;
  const std::int64_t left_out = growth || excused ? size.moved : 0;
  result.actual = size.new_size - (growth ? size.old_size : 0) - left_out;
  result.status = result.actual > result.limit ? Status::Exceeded : Status::Met;
  result.summary = summary_of(budget, result, left_out);
  if (result.status != Status::Met) explain_breach(result, builds, measured);
  return result;
}

bool has_same_regions(const Ledger& a, const Ledger& b) {
  const auto same = [](const Region& x, const Region& y) {
    return x.name == y.name && x.length == y.length && x.used == y.used;
  };
  return std::equal(a.provenance.regions.begin(), a.provenance.regions.end(),
                    b.provenance.regions.begin(), b.provenance.regions.end(), same);
}

// Size is of the new build alone, whatever the old one lacks. The comparison serves where it gives
// the same figure, as it can say what changed; and where the label is the old build's only.
BudgetedBuilds builds_for_regions(const BudgetedBuilds& builds) {
  const bool same = builds.fuller == nullptr || has_same_regions(builds.new_build, *builds.fuller);
  return same ? builds : builds.alone();
}

BudgetedBuilds builds_for(const Budget& budget, const BudgetedBuilds& builds) {
  if (builds.fuller == nullptr || budget.kind == Kind::Growth) return builds;
  if (budget.is_of_region()) return builds_for_regions(builds);
  const BudgetedBuilds alone = builds.alone();
  const Measure measure = budget.measure.value_or(Measure::Load);
  if (!builds.new_build.provenance.measures.has(measure)) return alone;
  const std::vector<Filter> filters = filters_of(budget.group);
  const PieceFilter compared = pieces_of(builds, filters, measure);
  if (!any(compared.old_pieces) && !any(compared.new_pieces)) return alone;
  const PieceFilter own = pieces_of(alone, filters, measure);
  if (!any(own.new_pieces)) return builds;
  return size_of(alone, own, measure).new_size == size_of(builds, compared, measure).new_size
             ? builds
             : alone;
}

}  // namespace

std::vector<BudgetResult> check_limit(const Budget& budget, const BudgetedBuilds& given) {
  const BudgetedBuilds builds = builds_for(budget, given);
  const std::vector<Measured> all = budget.is_of_region()
                                        ? measure_regions(budget, builds)
                                        : std::vector{measure_group(budget, builds)};
  std::vector<BudgetResult> results;
  if (budget.kind == Kind::Growth && builds.comparison == nullptr) return results;
  results.reserve(all.size());
  for (const Measured& measured : all) results.push_back(judge(budget, builds, measured));
  return results;
}

std::vector<BudgetResult> check_overflows(const BudgetedBuilds& given) {
  const BudgetedBuilds builds = builds_for_regions(given);
  std::vector<BudgetResult> results;
  for (const Region& region : builds.new_build.provenance.regions) {
    if (region.used <= region.length) continue;
    const Measured measured = measure_region(Budget(), builds, region);
    BudgetResult result = {measured.subject, Kind::Size, Status::Exceeded, measured.capacity,
                           measured.size.new_size};
    result.summary = fmt::format(
        "{} is {}, {} over its length of {}.", result.subject, counted(result.actual, "byte"),
        with_commas(result.actual - result.limit), with_commas(result.limit));
    explain_breach(result, builds, measured);
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace sizediff

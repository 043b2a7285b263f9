#include "ci/budgets/limit.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/glob.h"
#include "base/prose.h"
#include "diff/region_renames.h"
#include "ledger/region_lookup.h"

namespace sizediff {
namespace {

using Kind = BudgetResult::Kind;
using Status = BudgetResult::Status;

struct Measured {
  const Ledger& build;
  std::string subject;
  GroupSize size;
  // What a percentage of size is of.
  std::int64_t capacity = 0;
  std::vector<bool> pieces;
  Measure measure = Measure::Load;
  // Why the size has doubtful bytes.
  std::string cause;
  // The name of a region that is measured as the linker does; else empty.
  std::string region;
};

void require_measure_that_sees(const Budget& budget, const BudgetedBuilds& builds,
                               const Group& group, const GroupSize& load) {
  if (budget.measure || load.old_size != 0 || load.new_size != 0) return;
  for (const Measure measure : {Measure::Ram, Measure::File}) {
    if (size_of(builds, group, measure).new_size != 0) refuse_default_measure(budget, measure);
  }
}

Measured measure_group(const Budget& budget, const BudgetedBuilds& builds, GroupFinder& finder) {
  const Measure measure = budget.measure.value_or(Measure::Load);
  require_measure_for(budget, builds.new_build);
  if (builds.comparison != nullptr && budget.kind == Kind::Growth) {
    require_measure_for(budget, builds.comparison->old_build);
  }
  Group group = finder.find(budget, builds, measure);
  if (!budget.group.empty() && !any(group.pieces.old_pieces) && !any(group.pieces.new_pieces)) {
    refuse_unmatched(budget, group.cause);
  }
  const GroupSize size = size_of(builds, group, measure);
  require_measure_that_sees(budget, builds, group, size);
  return {builds.new_build, subject_of(budget),    size, 0, std::move(group.pieces.new_pieces),
          measure,          std::move(group.cause)};
}

// The figures are the linker's. Its largest symbols are those of the measure that sees more of the
// region.
Measured measure_region(const BudgetedBuilds& builds, const Region& region, GroupFinder& finder) {
  Measured measured = {
      builds.new_build, "region " + region.name, {}, static_cast<std::int64_t>(region.length)};
  measured.region = region.name;
  std::int64_t most = -1;
  for (const Measure measure : {Measure::Load, Measure::Ram}) {
    Group group = finder.find({.group = {{Dimension::Region, region.name}}}, builds, measure);
    const std::int64_t size = size_of(builds, group, measure).new_size;
    if (size <= most) continue;
    most = size;
    measured.pieces = std::move(group.pieces.new_pieces);
    measured.measure = measure;
  }
  // A section that may be stored after all could go to any region that stores others.
  const Ledger& ledger = builds.new_build;
  const auto is_stored_here = [&](const LedgerSection& section) {
    return section.stored_in != kNoIndex &&
           ledger.provenance.regions[section.stored_in].name == region.name;
  };
  if (!ledger.provenance.detail.contents && std::ranges::any_of(ledger.sections, is_stored_here)) {
    const GroupSize whole = size_of(builds, finder.find({}, builds, Measure::Load), Measure::Load);
    measured.size.doubtful_size = whole.doubtful_size;
    measured.size.doubtful_growth = whole.doubtful_growth;
  }
  measured.size.new_size = static_cast<std::int64_t>(region.used);
  if (builds.comparison != nullptr) {
    const Ledger& old_build = builds.comparison->old_build;
    const RegionRenames renames(old_build.provenance.regions,
                                builds.comparison->new_build.provenance.regions);
    measured.size.old_size = bytes_used_in(old_build, renames.old_name_of(region.name));
  }
  return measured;
}

std::vector<Measured> measure_regions(const Budget& budget, const BudgetedBuilds& builds,
                                      GroupFinder& finder) {
  std::vector<Measured> all;
  for (const Region& region : builds.new_build.provenance.regions) {
    if (glob_matches(budget.group[0].glob, region.name)) {
      all.push_back(measure_region(builds, region, finder));
    }
  }
  if (all.empty()) fail("{}: nothing matches {}.", budget.origin, subject_of(budget));
  return all;
}

void require_regions(const Budget& budget, const BudgetedBuilds& builds) {
  require_region_for(budget, builds.alone().new_build);
  const Filter* region = filter_in(budget, Dimension::Region);
  if (region == nullptr || builds.comparison == nullptr || budget.kind != Kind::Growth) return;
  const Provenance& old_build = builds.comparison->old_build.provenance;
  if (!old_build.regions.empty()) return;
  fail("{}: {} has no memory regions, so the growth of {} is unknown.", budget.origin,
       old_build.path, region->glob);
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

void explain_breach(BudgetResult& result, const Budget& budget, const BudgetedBuilds& given,
                    const Measured& measured, GroupFinder& finder) {
  result.region = measured.region;
  result.measure = measured.measure;
  if (given.comparison != nullptr) {
    result.findings = measured.region.empty()
                          ? find_changes(*given.comparison, measured.measure,
                                         finder.find(budget, given, measured.measure).pieces)
                          : find_region_changes(*given.comparison, measured.region);
  }
  if (result.findings.empty()) {
    result.summary += largest_symbols(measured.build, measured.pieces, measured.measure);
  }
}

std::string guessed_sections(const Ledger& ledger) {
  std::vector<std::string> names;
  for (const LedgerSection& section : ledger.sections) {
    if (section.in_doubt != MeasureSet{}) names.emplace_back(ledger.texts[section.name]);
  }
  return fmt::format("a map alone leaves open how {} should count. Pass the ELF file.",
                     listed(names));
}

// Empty where the result holds whatever the doubtful bytes are.
std::string doubt_about(const Budget& budget, const BudgetedBuilds& builds,
                        const Measured& measured, const BudgetResult& result) {
  const bool growth = budget.kind == Kind::Growth;
  const std::int64_t more = growth ? measured.size.doubtful_growth : measured.size.doubtful_size;
  if (result.status != Status::Met || result.actual + more <= result.limit) return "";
  const std::string& path = builds.new_build.provenance.path;
  const std::string cause =
      measured.cause.empty() ? guessed_sections(builds.new_build) : measured.cause;
  return fmt::format(
      "{}: {} cannot show that {}{} is within {}. Besides the {} seen, {} may belong to it: {}{}",
      budget.origin, growth ? builds.comparison->old_build.provenance.path + " and " + path : path,
      growth ? "the growth of " : "", result.subject, counted(result.limit, "byte"),
      with_commas(result.actual), with_commas(more), cause,
      growth ? " That goes for both builds." : "");
}

}  // namespace

// Bytes that change their label are never growth. Nor do they break a limit on size, where it is
// the labelling that has changed and not the build.
BudgetResult judge_size(const Budget& budget, const std::string& subject, const GroupSize& size,
                        std::int64_t capacity, bool is_relabelled) {
  const bool growth = budget.kind == Kind::Growth;
  BudgetResult result = {.subject = subject, .kind = budget.kind};
  result.limit = budget.limit.of(growth ? size.old_size : capacity);
  const bool excused = is_relabelled && size.moved > 0 && size.new_size > result.limit;
  const std::int64_t left_out = growth || excused ? size.moved : 0;
  result.actual = size.new_size - (growth ? size.old_size : 0) - left_out;
  result.status = result.actual > result.limit ? Status::Exceeded : Status::Met;
  result.summary = summary_of(budget, result, left_out);
  return result;
}

BudgetedBuilds builds_for(const Budget& budget, const BudgetedBuilds& builds, GroupFinder& finder) {
  if (builds.fuller == nullptr || budget.kind == Kind::Growth) return builds;
  if (budget.is_of_region()) return builds.alone();
  const Group own = finder.find(budget, builds.alone(), budget.measure.value_or(Measure::Load));
  return any(own.pieces.new_pieces) || !own.cause.empty() ? builds.alone() : builds;
}

Verdicts check_limit(const Budget& budget, const BudgetedBuilds& given, GroupFinder& finder) {
  require_regions(budget, given);
  const BudgetedBuilds builds = builds_for(budget, given, finder);
  const std::vector<Measured> all = budget.is_of_region()
                                        ? measure_regions(budget, builds, finder)
                                        : std::vector{measure_group(budget, builds, finder)};
  Verdicts verdicts;
  for (const Measured& measured : all) {
    if (budget.kind == Kind::Growth && builds.comparison == nullptr) break;
    BudgetResult result = judge_size(budget, measured.subject, measured.size, measured.capacity,
                                     builds.is_relabelled());
    if (result.status != Status::Met) explain_breach(result, budget, given, measured, finder);
    std::string doubt = doubt_about(budget, builds, measured, result);
    if (doubt.empty()) {
      verdicts.results.push_back(std::move(result));
    } else {
      verdicts.unproven.push_back(std::move(doubt));
    }
  }
  return verdicts;
}

std::vector<BudgetResult> check_overflows(const BudgetedBuilds& given, GroupFinder& finder) {
  const BudgetedBuilds builds = given.alone();
  std::vector<BudgetResult> results;
  for (const Region& region : builds.new_build.provenance.regions) {
    if (region.used <= region.length) continue;
    const Measured measured = measure_region(builds, region, finder);
    BudgetResult result = {measured.subject, Kind::Size, Status::Exceeded, measured.capacity,
                           measured.size.new_size};
    result.summary = fmt::format(
        "{} is {}, {} over its length of {}.", result.subject, counted(result.actual, "byte"),
        with_commas(result.actual - result.limit), with_commas(result.limit));
    explain_breach(result, {}, given, measured, finder);
    results.push_back(std::move(result));
  }
  if (const Warning* failure =
          find_warning(builds.new_build.provenance.warnings, WarningKind::LinkFailed)) {
    results.push_back({.subject = "link", .status = Status::Exceeded, .summary = failure->text});
  }
  return results;
}

}  // namespace sizediff

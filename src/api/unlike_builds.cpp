#include "api/unlike_builds.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/plan.h"
#include "base/prose.h"
#include "ledger/snapshot.h"

namespace sizediff {
namespace {

std::string level_not_kept(const LoadedBuild& build, const Detail& limit) {
  const Provenance& provenance = build.ledger.provenance;
  if (build.files || poorer_of(provenance.detail, limit) == provenance.detail) return "";
  return fmt::format(
      "{} is a snapshot, from which not all of that can be set aside, so some labels may differ "
      "for that alone. Make it from a build like the other.",
      provenance.path);
}

// Empty where `richer` has nothing that `poorer` lacks.
std::string set_aside(const std::string& poorer_path, const Detail& poorer,
                      const std::string& richer_path, const Detail& richer) {
  if (richer.contents && !poorer.contents && !richer.map) {
    return fmt::format("{} is a map alone and {} has no map, so they are compared by {} only.",
                       poorer_path, richer_path,
                       richer.symbol_table ? "section and symbol" : "section");
  }
  if (richer.contents && !poorer.contents) {
    return fmt::format(
        "{} is a map alone, so {} is read from its map too: neither's code is looked into.",
        poorer_path, richer_path);
  }
  // A map alone names symbols, and is no richer or poorer for lacking a table of them.
  if (!richer.contents) return "";
  std::vector<std::string> lacks;
  if (richer.symbol_table && richer.variables && !poorer.variables)
    lacks.emplace_back("full symbol table");
  if (richer.symbol_table && !poorer.symbol_table) lacks.emplace_back("symbol table");
  if (richer.map && !poorer.map) lacks.emplace_back("map");
  if (richer.debug_info && !poorer.debug_info) lacks.emplace_back("debug info");
  if (richer.code && !poorer.code) lacks.emplace_back("analysis of its code (--quick)");
  if (lacks.empty()) return "";
  return fmt::format("{} has no {}, so {} of {} {} set aside: both are compared without.",
                     poorer_path, listed(lacks, lacks.size()), lacks.size() == 1 ? "that" : "those",
                     richer_path, lacks.size() == 1 ? "is" : "are");
}

std::string other_processor(const Provenance& a, const Provenance& b) {
  if (a.processor == Processor::Unknown || b.processor == Processor::Unknown ||
      a.processor == b.processor)
    return "";
  return fmt::format(
      "{} is for {} and {} for {}: their code differs in size for the processor alone.", a.path,
      name_of(a.processor), b.path, name_of(b.processor));
}

std::string other_map_dialect(const Provenance& a, const Provenance& b) {
  if (a.detail.contents || !a.detail.map || a.linker == b.linker) return "";
  return fmt::format(
      "the maps of {} and {} differ in what they say of strings, unwind tables and static symbols, "
      "so some bytes only seem to move. With both ELF files they would not.",
      name_of(a.linker), name_of(b.linker));
}

// Empty unless `build` has no regions of its own, and lacks some that `other` uses.
std::string regions_lacking(const LoadedBuild& build, const Provenance& other) {
  const Provenance& own = build.ledger.provenance;
  if (!own.regions.empty() && !uses_given_regions(build)) return "";
  std::vector<std::string> names;
  std::string options;
  for (const Region& region : other.regions) {
    const auto is_it = [&](const Region& it) { return it.name == region.name; };
    if (region.used == 0 || std::any_of(own.regions.begin(), own.regions.end(), is_it)) continue;
    names.push_back(region.name);
    const bool in_kib = region.length % 1024 == 0;
    options += fmt::format(" --region {}={:#x}:{}{}", region.name, region.origin,
                           in_kib ? region.length / 1024 : region.length, in_kib ? "K" : "");
  }
  if (names.empty()) return "";
  return fmt::format("{} does not tell of {}, which {} uses. If its memory is the same, {}{}.",
                     own.path, listed(names), other.path,
                     build.files ? "add" : "make the snapshot with", options);
}

std::string other_labelling(const Ledger& a, const Ledger& b) {
  if (labelled_alike(a, b)) return "";
  const std::string cause =
      a.sizediff_version == b.sizediff_version
          ? "different rules"
          : fmt::format("sizediff {} and {}", a.sizediff_version, b.sizediff_version);
  return fmt::format(
      "{} and {} were analysed with {}, so labels may differ where bytes do not. Budgets leave "
      "that out; make the snapshot again to be rid of it.",
      a.provenance.path, b.provenance.path, cause);
}

}  // namespace

bool uses_given_regions(const LoadedBuild& build) {
  return build.files && !build.files->paths.regions.empty() &&
         find_warning(build.ledger.provenance.warnings, WarningKind::RegionsUnused) == nullptr;
}

std::vector<std::string> unlikeness_of(const LoadedBuild& before, const LoadedBuild& after,
                                       const std::array<Detail, 2>& own) {
  const Provenance& a = before.ledger.provenance;
  const Provenance& b = after.ledger.provenance;
  const Detail compared = common_detail(own);
  std::vector<std::string> warnings = {set_aside(a.path, own[0], b.path, own[1]),
                                       set_aside(b.path, own[1], a.path, own[0]),
                                       level_not_kept(before, compared),
                                       level_not_kept(after, compared),
                                       other_processor(a, b),
                                       other_map_dialect(a, b),
                                       regions_lacking(before, b),
                                       regions_lacking(after, a),
                                       other_labelling(before.ledger, after.ledger)};
  std::erase(warnings, "");
  return warnings;
}

}  // namespace sizediff

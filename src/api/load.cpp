#include "api/load.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "ledger/analyze.h"
#include "ledger/recount.h"
#include "ledger/snapshot.h"
#include "read/against_map.h"
#include "read/archive/members.h"
#include "read/map/regions.h"

namespace sizediff {
namespace {

constexpr Detail kQuick = {.debug_info = false, .code = false};

// What the other build of a comparison can be limited to, the fullest first. It may be a map alone,
// or lack its map, its debug info or its symbol table too, and --quick may be given.
std::vector<Detail> snapshot_limits() {
  std::vector<Detail> limits = {{}, {.contents = false, .debug_info = false, .code = false}};
  for (const bool map : {true, false}) {
    limits.push_back({.map = map});
    for (const bool symbol_table : {true, false}) {
      for (const bool code : {true, false}) {
        limits.push_back(
            {.symbol_table = symbol_table, .map = map, .debug_info = false, .code = code});
      }
    }
  }
  return limits;
}

void refuse_regions_for_snapshot(const BuildPaths& paths) {
  if (paths.regions.empty()) return;
  fail("{} is a snapshot: its regions were set when it was made. Give --region then.", paths.path);
}

// Leaves the ledger empty.
LoadedBuild open_files(const BuildPaths& paths, const InputFile& file) {
  // Not `return {{}, open_build(...)}`: GCC 12 destroys the half-made value wrongly if that throws.
  LoadedBuild build;
  if (!is_snapshot(file)) {
    build.files = open_build(paths, file);
    return build;
  }
  if (paths.map || paths.debug_file) {
    fail("{} is a snapshot: its map and debug file were read when it was made.", paths.path);
  }
  refuse_regions_for_snapshot(paths);
  return {.snapshot = file};
}

LoadedBuild open_files(const BuildPaths& paths) {
  return open_files(paths, open_build_file(paths.path));
}

// --region is given for both builds of a pair, and may be meant for the other.
LoadedBuild open_one_of_two(BuildPaths paths) {
  const InputFile file = open_build_file(paths.path);
  if (is_snapshot(file)) paths.regions.clear();
  return open_files(paths, file);
}

Detail detail_of(const LoadedBuild& build) {
  return build.files ? build.files->detail : snapshot_detail(build.snapshot);
}

// What a map alone leaves open of its sections, the stored build's own file has shown.
void settle_map_by_snapshot(LoadedBuild& map, const LoadedBuild& stored) {
  if (!map.files || map.files->detail.contents || stored.files || !detail_of(stored).contents)
    return;
  const Ledger ledger = read_snapshot(stored.snapshot);
  for (const LedgerSection& section : ledger.sections) {
    // Format 1 has a read-only section in `load` even where the file has no bytes of it.
    const bool stored_bytes =
        section.measures.has(Measure::Load) && section.measures.has(Measure::File);
    map.files->known_sections.emplace(ledger.texts[section.name],
                                      section.measures.with(Measure::Load, stored_bytes));
  }
}

Detail asked_for(bool quick) { return quick ? kQuick : Detail{}; }

Ledger ledger_of(const LoadedBuild& build, const Rules& rules, const Detail& limit) {
  return build.files ? analyze(*build.files, rules, limit) : read_snapshot(build.snapshot, limit);
}

// A map that was asked for has to be the build's own, even where the comparison sets it aside.
void check_unused_map(const LoadedBuild& build, const Detail& limit) {
  if (build.files && build.files->paths.map && !limit.map) read_image(*build.files, kQuick);
}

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

bool uses_given_regions(const LoadedBuild& build) {
  return build.files && !build.files->paths.regions.empty() &&
         find_warning(build.ledger.provenance.warnings, WarningKind::RegionsUnused) == nullptr;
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

LoadedBuild load_build(const BuildPaths& paths, const Rules& rules, bool quick) {
  LoadedBuild build = open_files(paths);
  build.ledger = ledger_of(build, rules, asked_for(quick));
  return build;
}

std::vector<Ledger> load_levels(const BuildPaths& paths, const Rules& rules, bool quick) {
  const LoadedBuild build = open_files(paths);
  const Detail fullest = poorer_of(detail_of(build), asked_for(quick));
  std::vector<Ledger> levels;
  for (const Detail& limit : snapshot_limits()) {
    const Detail detail = poorer_of(fullest, limit);
    const auto is_it = [&](const Ledger& level) { return level.provenance.detail == detail; };
    if (std::any_of(levels.begin(), levels.end(), is_it)) continue;
    levels.push_back(ledger_of(build, rules, detail));
  }
  return levels;
}

ShownBuild load_shown(const BuildPaths& paths, const std::optional<std::string>& linked_in,
                      const Rules& rules, bool quick) {
  const InputFile file = open_build_file(paths.path);
  BuildPaths own = paths;
  std::optional<BuildPaths> program;
  if (linked_in) {
    program = {*linked_in, std::exchange(own.map, std::nullopt)};
  } else if (paths.map && looks_like_archive(file.bytes())) {
    program = {*std::exchange(own.map, std::nullopt)};
  }
  ShownBuild shown;
  shown.build = open_files(own, file);
  shown.build.ledger = ledger_of(shown.build, rules, asked_for(quick));
  if (!program) return shown;
  if (shown.build.ledger.provenance.kind != BuildKind::Archive) {
    fail("{} is no archive, and --linked-in goes with one.", paths.path);
  }
  shown.linked_in = load_build(*program, rules, quick).ledger;
  return shown;
}

LoadedPair load_pair(const BuildPaths& old_paths, const BuildPaths& new_paths, const Rules& rules,
                     bool quick) {
  if (old_paths.path == "-" && new_paths.path == "-") {
    fail("only one of the two builds can come from standard input.");
  }
  const std::array paths = {&old_paths, &new_paths};
  std::array<LoadedBuild, 2> builds;
  parallel_for(2, [&](std::size_t i, unsigned) { builds[i] = open_one_of_two(*paths[i]); });
  if (!builds[0].files && !builds[1].files) refuse_regions_for_snapshot(new_paths);

  if (builds[0].files && builds[1].files) {
    prepare_against_map(*builds[0].files, *builds[1].files);
    prepare_against_map(*builds[1].files, *builds[0].files);
  }
  settle_map_by_snapshot(builds[0], builds[1]);
  settle_map_by_snapshot(builds[1], builds[0]);

  const Detail before = poorer_of(detail_of(builds[0]), asked_for(quick));
  const Detail after = poorer_of(detail_of(builds[1]), asked_for(quick));
  const Detail limit = poorer_of(before, after);
  parallel_for(2, [&](std::size_t i, unsigned) {
    check_unused_map(builds[i], limit);
    builds[i].ledger = ledger_of(builds[i], rules, limit);
  });
  recount_format_1(builds[0].ledger, builds[1].ledger);
  recount_format_1(builds[1].ledger, builds[0].ledger);

  std::vector<std::string> warnings = {
      set_aside(old_paths.path, before, new_paths.path, after),
      set_aside(new_paths.path, after, old_paths.path, before),
      level_not_kept(builds[0], limit),
      level_not_kept(builds[1], limit),
      other_processor(builds[0].ledger.provenance, builds[1].ledger.provenance),
      other_map_dialect(builds[0].ledger.provenance, builds[1].ledger.provenance),
      regions_lacking(builds[0], builds[1].ledger.provenance),
      regions_lacking(builds[1], builds[0].ledger.provenance),
      other_labelling(builds[0].ledger, builds[1].ledger)};
  std::erase(warnings, "");
  // --region serves both builds, so it is used if either takes it.
  if (uses_given_regions(builds[0]) || uses_given_regions(builds[1])) {
    for (LoadedBuild& build : builds) {
      std::erase_if(build.ledger.provenance.warnings,
                    [](const Warning& it) { return it.kind == WarningKind::RegionsUnused; });
    }
  }
  const bool is_cut_down = limit != after || (builds[1].files && builds[1].files->other_map);
  return {std::move(builds[0]), std::move(builds[1]), std::move(warnings),
          is_cut_down ? std::optional(after) : std::nullopt};
}

Ledger ledger_alone(const LoadedBuild& build, const Rules& rules, const Detail& limit) {
  if (!build.files) return read_snapshot(build.snapshot, limit);
  BuildFiles files = *build.files;
  files.other_map.reset();
  return analyze(files, rules, limit);
}

std::optional<Ledger> ledger_set_aside(const LoadedBuild& build, const Rules& rules) {
  if (build.ledger.provenance.measures.has(Measure::File) || !detail_of(build).contents) {
    return std::nullopt;
  }
  return ledger_of(build, rules, {.map = false, .debug_info = false, .code = false});
}

}  // namespace sizediff

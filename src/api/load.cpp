#include "api/load.h"

#include <array>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "ledger/analyze.h"
#include "ledger/snapshot.h"

namespace sizediff {
namespace {

constexpr Detail kQuick = {.debug_info = false, .code = false};

// A snapshot comes back as its ledger, and anything else as its files.
LoadedBuild open_files(const BuildPaths& paths) {
  const InputFile file = open_build_file(paths.path);
  // Not `return {{}, open_build(...)}`: GCC 12 destroys the half-made value wrongly if that throws.
  LoadedBuild build;
  if (!is_snapshot(file)) {
    build.files = open_build(paths, file);
    return build;
  }
  if (paths.map || paths.debug_file) {
    fail("{} is a snapshot: its map and debug file were read when it was made.", paths.path);
  }
  return {read_snapshot(file)};
}

Detail detail_of(const LoadedBuild& build) {
  return build.files ? build.files->detail : build.ledger.provenance.detail;
}

void settle(LoadedBuild& build, const Rules& rules, const Detail& limit) {
  if (build.files) build.ledger = analyze(*build.files, rules, limit);
}

// Empty where `richer` has nothing that `poorer` lacks.
std::string set_aside(const std::string& poorer_path, const Detail& poorer,
                      const std::string& richer_path, const Detail& richer) {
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
  if (a.processor.empty() || b.processor.empty() || a.processor == b.processor) return "";
  return fmt::format(
      "{} is for {} and {} for {}: their code differs in size for the processor alone.", a.path,
      a.processor, b.path, b.processor);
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
  settle(build, rules, quick ? kQuick : Detail{});
  return build;
}

LoadedPair load_pair(const BuildPaths& old_paths, const BuildPaths& new_paths, const Rules& rules,
                     bool quick) {
  if (old_paths.path == "-" && new_paths.path == "-") {
    fail("only one of the two builds can come from standard input.");
  }
  const std::array paths = {&old_paths, &new_paths};
  std::array<LoadedBuild, 2> builds;
  parallel_for(2, [&](std::size_t i, unsigned) { builds[i] = open_files(*paths[i]); });

  const Detail asked = quick ? kQuick : Detail{};
  const Detail before = poorer_of(detail_of(builds[0]), asked);
  const Detail after = poorer_of(detail_of(builds[1]), asked);
  const Detail limit = poorer_of(before, after);
  parallel_for(2, [&](std::size_t i, unsigned) { settle(builds[i], rules, limit); });

  std::vector<std::string> warnings = {
      set_aside(old_paths.path, before, new_paths.path, after),
      set_aside(new_paths.path, after, old_paths.path, before),
      other_processor(builds[0].ledger.provenance, builds[1].ledger.provenance),
      other_labelling(builds[0].ledger, builds[1].ledger)};
  std::erase(warnings, "");
  return {std::move(builds[0]), std::move(builds[1]), std::move(warnings)};
}

}  // namespace sizediff

// From the builds that a user names to their ledgers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ledger/ledger.h"
#include "read/read_build.h"
#include "rules/rulebook.h"

namespace sizediff {

struct LoadedBuild {
  Ledger ledger;
  // Absent for a snapshot.
  std::optional<BuildFiles> files;
  InputFile snapshot;
};

// `quick` leaves out disassembly and DWARF.
LoadedBuild load_build(const BuildPaths& paths, const Rules& rules, bool quick);

// The build at each level of detail that a snapshot keeps, the fullest first.
std::vector<Ledger> load_levels(const BuildPaths& paths, const Rules& rules, bool quick);

struct ShownBuild {
  LoadedBuild build;
  std::optional<Ledger> linked_in;
};

// As load_build, but an archive may come with a program that was linked with it. A map that is
// given with an archive is that program's, or stands for it.
ShownBuild load_shown(const BuildPaths& paths, const std::optional<std::string>& linked_in,
                      const Rules& rules, bool quick);

struct LoadedPair {
  LoadedBuild old_build;
  LoadedBuild new_build;
  // What makes the two unlike, and what was set aside for it.
  std::vector<std::string> warnings;
  // The detail that the new build has by itself, where it was cut down for the old one's sake.
  std::optional<Detail> new_detail;
};

// Both at the level of the one that tells less, so that missing detail never shows as change.
LoadedPair load_pair(const BuildPaths& old_paths, const BuildPaths& new_paths, const Rules& rules,
                     bool quick);

// A build of a pair at the detail `limit`, whatever the other has.
Ledger ledger_alone(const LoadedBuild& build, const Rules& rules, const Detail& limit);

// For a build of a pair that was read as its map alone: a ledger of its file. Nothing for others.
std::optional<Ledger> ledger_set_aside(const LoadedBuild& build, const Rules& rules);

}  // namespace sizediff

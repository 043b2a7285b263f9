// From the builds that a user names to their ledgers.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/input.h"
#include "ci/budgets/budget.h"
#include "ledger/ledger.h"
#include "rules/rulebook.h"

namespace sizediff {

struct LoadedBuild {
  Ledger ledger;
  // Absent for a snapshot.
  std::optional<BuildFiles> files;
  InputFile snapshot;
  // `file` and `stripped`, for a file whose ledger is that of its map alone.
  std::array<std::optional<std::int64_t>, 2> sizes_on_disk;
};

// Reads its files again, for disassembly. Null for a snapshot.
std::function<Image()> image_reader(const LoadedBuild& build);

// None of the functions below takes a package. `quick` leaves out disassembly and DWARF.
LoadedBuild load_build(const BuildInput& input, const Rules& rules, bool quick);

// Enough for its totals.
LoadedBuild load_outline(const BuildInput& input);

// The build at each level of detail that a snapshot keeps, the fullest first.
std::vector<Ledger> load_levels(const BuildInput& input, const Rules& rules, bool quick);

struct ShownBuild {
  LoadedBuild build;
  std::optional<Ledger> linked_in;
};

// As load_build, but an archive may come with a program that was linked with it. A map that is
// given with an archive is that program's, or stands for it.
ShownBuild load_shown(const BuildInput& input, const std::optional<std::string>& linked_in,
                      const Rules& rules, bool quick);

struct LoadedPair {
  LoadedBuild old_build;
  LoadedBuild new_build;
  // What makes the two unlike, and what was set aside for it.
  std::vector<std::string> warnings;
  // The new build with detail that the comparison sets aside, where a budget needs that.
  std::optional<Ledger> for_gate;
};

// Carries out plan_comparison.
LoadedPair load_pair(const BuildInput& old_input, const BuildInput& new_input, const Rules& rules,
                     bool quick, std::span<const Budget> budgets);

}  // namespace sizediff

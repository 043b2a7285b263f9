// optimization-differs: by the recorded flags or, without them, by where functions start. Compilers
// align functions when they optimise for speed, and pack them when they optimise for size.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/recorded_flags.h"

namespace sizediff {
namespace {

struct Alignment {
  std::string_view processor;
  Address boundary;
  // How far past it a function may start: on AArch64 GCC skips no more than 11 bytes.
  Address slack;
  // Such a share of so many functions is not aligned by chance.
  std::int64_t least_functions;
  double least_share;
  // Whether the compilers agree on it.
  bool any_compiler;
};

// Thumb functions have bit 0 set, and literal pools put most of them on 4 bytes at any level.
constexpr Alignment kAlignments[] = {{"x86-64", 16, 0, 4, 0.9, true},
                                     {"x86", 16, 0, 4, 0.9, true},
                                     {"AArch64", 16, 4, 10, 0.9, false},
                                     {"Arm", 4, 1, 20, 0.98, false}};

struct Tally {
  std::int64_t functions = 0;
  std::int64_t aligned = 0;
  std::int64_t bytes = 0;

  void add(const Survey& build, Index owner, const Alignment& alignment) {
    ++functions;
    aligned += build.ledger.owners[owner].address % alignment.boundary <= alignment.slack ? 1 : 0;
    bytes += build.owners[owner].code;
  }
};

std::string level_of(std::string_view command) {
  std::string level(last_flag(command, {"-O"}));
  level = level.empty() ? "-O0" : level == "-O" ? "-O1" : level;
  return last_flag(command, {"-flto", "-fno-lto"}).starts_with("-flto") ? level + " -flto" : level;
}

std::string function_alignment_of(std::string_view command) {
  return "as " + std::string(last_flag(command, {"-falign-functions", "-fno-align-functions"}));
}

bool is_named(const Survey& build) {
  return build.ledger.provenance.detail.symbol_table || build.ledger.provenance.detail.map;
}

// The functions that were compiled again: those whose counterpart has another size, and those
// beside them that inlining made come or go. Without names to pair them by, all that have no
// counterpart.
Tally tally_changed(const Survey& build, const Survey& other, const Alignment& alignment) {
  Tally tally;
  std::set<std::pair<Index, Text>> changed_places;
  const auto place_of = [&](Index owner) {
    return std::pair(build.ledger.owners[owner].object, build.owners[owner].op);
  };
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    const Index partner = build.partner(owner);
    if (!build.is_function(owner) || partner == kNoIndex || !other.is_function(partner) ||
        other.owners[partner].code == build.owners[owner].code) {
      continue;
    }
    tally.add(build, owner, alignment);
    changed_places.insert(place_of(owner));
  }
  changed_places.erase({kNoIndex, Text::Empty});
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (build.is_function(owner) && build.partner(owner) == kNoIndex &&
        (!is_named(build) || changed_places.contains(place_of(owner)))) {
      tally.add(build, owner, alignment);
    }
  }
  return tally;
}

bool is_aligned_against(const Tally& aligned, const Tally& packed, const Alignment& alignment,
                        bool named) {
  if (std::min(aligned.functions, packed.functions) < alignment.least_functions) return false;
  const double share =
      static_cast<double>(aligned.aligned) / static_cast<double>(aligned.functions);
  const double other = static_cast<double>(packed.aligned) / static_cast<double>(packed.functions);
  // Without names, the cold parts of functions count as functions, and are never aligned.
  if (!named) return alignment.any_compiler && share >= 0.7 && other <= 0.3;
  return share >= alignment.least_share && packed.functions - packed.aligned >= 3 &&
         1 - other >= std::max(0.12, 5 * (1 - share));
}

bool has_clang(const Survey& build) {
  const std::vector<std::string>& toolchains = build.ledger.provenance.toolchains;
  return std::any_of(toolchains.begin(), toolchains.end(),
                     [](const std::string& text) { return text.find("clang") != text.npos; });
}

std::optional<Cause> by_alignment(const Inquiry& inquiry) {
  const Survey& old_build = *inquiry.old_build;
  const Survey& build = inquiry.build;
  const std::string& processor = build.ledger.provenance.processor;
  const Alignment* alignment =
      std::find_if(std::begin(kAlignments), std::end(kAlignments),
                   [&](const Alignment& known) { return known.processor == processor; });
  if (alignment == std::end(kAlignments) || processor != old_build.ledger.provenance.processor ||
      (!alignment->any_compiler && has_clang(old_build) != has_clang(build)) ||
      changed_setting(inquiry, function_alignment_of)) {
    return std::nullopt;
  }
  const Tally before = tally_changed(old_build, build, *alignment);
  const Tally after = tally_changed(build, old_build, *alignment);
  const bool new_is_aligned = is_aligned_against(after, before, *alignment, is_named(build));
  if (!new_is_aligned && !is_aligned_against(before, after, *alignment, is_named(build))) {
    return std::nullopt;
  }
  const auto count = [](const Tally& tally) {
    return fmt::format("{} of {}", with_commas(tally.aligned), with_commas(tally.functions));
  };
  const auto evidence = [&](const Tally& tally, bool is_new) {
    return Evidence{fmt::format("{} build: {} changed functions start on {} bytes",
                                side_name(is_new), count(tally), alignment->boundary),
                    "", tally.bytes};
  };
  return Cause{
      {.summary = fmt::format(
           "Optimisation differs: the {} build aligns {} changed functions, as -O2 and -O3 do; the "
           "{} only {}, as -Os does.",
           side_name(new_is_aligned), count(new_is_aligned ? after : before),
           side_name(!new_is_aligned), count(new_is_aligned ? before : after)),
       .evidence = {evidence(before, false), evidence(after, true)}}};
}

// How much the code outside error paths differs.
std::int64_t change_in_code(const Inquiry& inquiry) {
  std::int64_t change = 0;
  for (const Survey* build : {inquiry.old_build, &inquiry.build}) {
    const Ledger& ledger = build->ledger;
    change = -change;
    for (const Piece& piece : ledger.pieces) {
      if (piece.content == Content::Code && ledger.labels[piece.label].role != Role::Error) {
        change += piece.size;
      }
    }
  }
  return std::abs(change);
}

}  // namespace

std::optional<Cause> find_optimization_change(const Inquiry& inquiry) {
  std::optional<Cause> cause;
  if (const std::optional<SettingChange> change = changed_setting(inquiry, level_of)) {
    cause = {{.summary = fmt::format("Optimisation differs: {}.", change_text(*change)),
              .evidence = change_evidence(*change)}};
  } else {
    cause = by_alignment(inquiry);
  }
  if (!cause) return std::nullopt;
  cause->diagnosis.advice = "Build both with the same -O level.";
  cause->weight = change_in_code(inquiry);
  return cause;
}

}  // namespace sizediff

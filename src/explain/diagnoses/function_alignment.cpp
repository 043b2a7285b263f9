#include "explain/diagnoses/function_alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

struct Alignment {
  Processor processor;
  Address boundary;
  // How far past it a function may start: on AArch64 GCC skips no more than 11 bytes.
  Address slack;
  // Such a share of so many functions is not aligned by chance.
  std::int64_t least_functions;
  double least_share;
  // Whether it tells where the cold parts of functions cannot be told from functions.
  bool shows_without_names;
  // Whether a literal pool puts its function on the boundary at any level.
  bool pools_align;
};

// Thumb functions have bit 0 set.
constexpr Alignment kAlignments[] = {{Processor::X86_64, 16, 0, 4, 0.9, true, false},
                                     {Processor::X86, 16, 0, 4, 0.9, true, false},
                                     {Processor::AArch64, 16, 4, 10, 0.9, false, false},
                                     {Processor::Arm, 4, 1, 20, 0.98, false, true}};

struct Tally {
  std::int64_t functions = 0;
  std::int64_t aligned = 0;
  // Those that end off the boundary, which a function with a literal pool does not.
  std::int64_t without_pool = 0;
  std::int64_t bytes = 0;

  std::int64_t unaligned() const { return functions - aligned; }

  void add(const Survey& build, Index owner, const Alignment& alignment) {
    ++functions;
    aligned += build.ledger.owners[owner].address % alignment.boundary <= alignment.slack ? 1 : 0;
    without_pool += build.owners[owner].code % alignment.boundary != 0 ? 1 : 0;
    bytes += build.owners[owner].code;
  }
};

struct Side {
  const Survey& build;
  // The functions that were compiled again: those whose counterpart has another size, and those
  // beside them that inlining made come or go. Without names to pair them by, all that have no
  // counterpart.
  Tally changed;
  // Those that were compiled with them and kept their size.
  Tally bystanders;
};

std::vector<Index> functions_by_address(const Survey& build) {
  const std::vector<Owner>& owners = build.ledger.owners;
  std::vector<Index> functions;
  for (Index owner = 0; owner < owners.size(); ++owner) {
    if (build.is_function(owner)) functions.push_back(owner);
  }
  std::stable_sort(functions.begin(), functions.end(),
                   [&](Index a, Index b) { return owners[a].address < owners[b].address; });
  return functions;
}

Side side_of(const Survey& build, const Survey& other, const Alignment& alignment) {
  const std::vector<Owner>& owners = build.ledger.owners;
  const auto place_of = [&](Index owner) {
    return std::pair(owners[owner].object, build.owners[owner].op);
  };
  std::vector<bool> resized(owners.size());
  std::set<std::pair<Index, Text>> changed_places;
  for (const Index owner : resized_functions(build, other)) {
    resized[owner] = true;
    changed_places.insert(place_of(owner));
  }
  changed_places.erase({kNoIndex, Text::Empty});

  const std::vector<Index> functions = functions_by_address(build);
  Side side = {build};
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const Index owner = functions[i];
    const bool paired = build.partner(owner) != kNoIndex;
    const bool in_place = changed_places.contains(place_of(owner));
    // Without a map, neighbours stand in for objects.
    const bool between = owners[owner].object == kNoIndex && i > 0 && i + 1 < functions.size() &&
                         resized[functions[i - 1]] && resized[functions[i + 1]];
    if (resized[owner] || (!paired && (in_place || !build.is_named()))) {
      side.changed.add(build, owner, alignment);
    } else if (in_place || between) {
      side.bystanders.add(build, owner, alignment);
    }
  }
  return side;
}

bool has_new_variable(const Survey& build) {
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (build.ledger.owners[owner].kind == OwnerKind::Variable && build.owners[owner].load == 0 &&
        build.partner(owner) == kNoIndex) {
      return true;
    }
  }
  return false;
}

// Assertions, logging and stack protection give every function that they touch a literal pool.
bool pools_may_explain(const Side& aligned, const Side& packed) {
  if (aligned.changed.without_pool >= 3) return false;
  const Detail& detail = aligned.build.ledger.provenance.detail;
  if (detail.contents && detail.symbol_table) return true;
  // A map's sizes are rounded up to the alignment. What it does show is that there is something
  // new for pools to point at.
  const std::int64_t before = packed.build.string_bytes();
  return has_new_variable(aligned.build) ||
         aligned.changed.functions * 2 > packed.changed.functions * 3 ||
         aligned.build.string_bytes() - before >
             std::max(before / 10, aligned.changed.functions * 4);
}

bool is_aligned_against(const Side& aligned, const Side& packed, const Alignment& alignment) {
  if (std::min(aligned.changed.functions, packed.changed.functions) < alignment.least_functions) {
    return false;
  }
  const auto share_of = [](const Tally& tally) {
    return static_cast<double>(tally.aligned) / static_cast<double>(tally.functions);
  };
  const double share = share_of(aligned.changed);
  const double other = share_of(packed.changed);
  // Without names, the cold parts of functions count as functions, and are never aligned.
  if (!aligned.build.is_named())
    return alignment.shows_without_names && share >= 0.7 && other <= 0.3;
  // A level holds for a whole source file, apart from its few cold functions.
  if (aligned.bystanders.unaligned() * 4 >
      packed.changed.unaligned() + packed.bystanders.unaligned()) {
    return false;
  }
  return share >= alignment.least_share && packed.changed.unaligned() >= 3 &&
         1 - other >= std::max(0.12, 5 * (1 - share)) &&
         !(alignment.pools_align && pools_may_explain(aligned, packed));
}

// The functions that only a gap puts on the boundary, and that are off it in the other build. They
// and the function before them kept their sizes, so no literal pool has a part in it.
Tally padded_in(const Survey& build, const Survey& other, const Alignment& alignment) {
  const auto is_aligned = [&](Address address) {
    return address % alignment.boundary <= alignment.slack;
  };
  const std::vector<Owner>& owners = build.ledger.owners;
  const std::vector<Index> functions = functions_by_address(build);
  Tally padded;
  for (std::size_t i = 1; i < functions.size(); ++i) {
    const Index previous = functions[i - 1];
    const Index owner = functions[i];
    if (build.keeps_size_in(other, previous) && build.keeps_size_in(other, owner) &&
        is_aligned(owners[owner].address) &&
        !is_aligned(owners[previous].address + build.owners[previous].code) &&
        !is_aligned(other.ledger.owners[build.partner(owner)].address)) {
      padded.add(build, owner, alignment);
    }
  }
  return padded;
}

// Where every function that changed has a literal pool, the small ones that did not still tell.
std::optional<Difference> padding_difference(const Side& before, const Side& after,
                                             const Alignment& alignment) {
  constexpr std::int64_t kLeastFunctions = 5;
  if (!alignment.pools_align || !before.build.is_named() || !after.build.is_named() ||
      std::min(before.changed.functions, after.changed.functions) < kLeastFunctions) {
    return std::nullopt;
  }
  const Tally in_old = padded_in(before.build, after.build, alignment);
  const Tally in_new = padded_in(after.build, before.build, alignment);
  const bool is_new = in_new.functions > 0;
  const Tally& padded = is_new ? in_new : in_old;
  if (padded.functions < kLeastFunctions || (is_new && in_old.functions > 0) ||
      (is_new ? after : before).changed.unaligned() > 0) {
    return std::nullopt;
  }
  return Difference{
      fmt::format(
          "the {} build aligns {} functions that kept their size, and the {} build packs them",
          side_name(is_new), with_commas(padded.functions), side_name(!is_new)),
      {{fmt::format("{} build: {} unchanged functions start on {} bytes after a gap",
                    side_name(is_new), with_commas(padded.functions), alignment.boundary),
        "", padded.bytes}}};
}

}  // namespace

std::vector<Index> resized_functions(const Survey& build, const Survey& other) {
  std::vector<Index> resized;
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    const Index partner = build.partner(owner);
    if (build.is_function(owner) && partner != kNoIndex && other.is_function(partner) &&
        other.owners[partner].code != build.owners[owner].code) {
      resized.push_back(owner);
    }
  }
  return resized;
}

std::optional<Difference> alignment_difference(const Inquiry& inquiry) {
  const Survey& old_build = *inquiry.old_build;
  const Survey& build = inquiry.build;
  const Processor processor = build.ledger.provenance.processor;
  const Alignment* alignment =
      std::find_if(std::begin(kAlignments), std::end(kAlignments),
                   [&](const Alignment& known) { return known.processor == processor; });
  if (alignment == std::end(kAlignments) || processor != old_build.ledger.provenance.processor ||
      has_compiler(old_build.ledger.provenance, "Clang") !=
          has_compiler(build.ledger.provenance, "Clang")) {
    return std::nullopt;
  }
  const Side before = side_of(old_build, build, *alignment);
  const Side after = side_of(build, old_build, *alignment);
  const bool new_is_aligned = is_aligned_against(after, before, *alignment);
  if (!new_is_aligned && !is_aligned_against(before, after, *alignment)) {
    return padding_difference(before, after, *alignment);
  }

  const auto count = [](const Side& side) {
    return fmt::format("{} of {}", with_commas(side.changed.aligned),
                       with_commas(side.changed.functions));
  };
  const auto evidence = [&](const Side& side, bool is_new) {
    return Evidence{fmt::format("{} build: {} changed functions start on {} bytes",
                                side_name(is_new), count(side), alignment->boundary),
                    "", side.changed.bytes};
  };
  return Difference{
      fmt::format("the {} build aligns {} changed functions, and the {} build only {}",
                  side_name(new_is_aligned), count(new_is_aligned ? after : before),
                  side_name(!new_is_aligned), count(new_is_aligned ? before : after)),
      {evidence(before, false), evidence(after, true)}};
}

}  // namespace sizediff

// foldable-code: functions that are the same in every byte and reference, of which a linker with
// identical code folding would keep one.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "base/hash_index.h"
#include "explain/diagnoses/causes.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastBytes = 256;
// Each round finds the callers of what the last one folded.
constexpr int kMostRounds = 4;

// For each owner, the first function that it is a copy of, or itself. Copies may differ in what
// their error paths refer to.
std::vector<Index> first_copies(const Survey& build) {
  const Ledger& ledger = build.ledger;
  std::vector<Index> first(ledger.owners.size());
  std::iota(first.begin(), first.end(), 0);
  for (const Piece& piece : ledger.pieces) {
    if (piece.copy_of == kNoIndex || piece.content != Content::Code) continue;
    if (ledger.labels[piece.label].role == Role::Error || !build.is_function(piece.owner)) continue;
    if (build.owners[piece.owner].code == build.owners[piece.copy_of].code) {
      first[piece.owner] = piece.copy_of;
    }
  }
  // Linkers leave a function alone that has a jump table or an exception table of its own.
  const std::vector<std::uint32_t> exception_tables = build.exception_tables();
  Index code_section = kNoIndex;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Code) code_section = piece.section;
    const bool has_table = piece.content == Content::Data && piece.section != code_section &&
                           ledger.labels[piece.label].role == Role::Dispatch;
    if (has_table || exception_tables[piece.owner] > 0) first[piece.owner] = piece.owner;
  }
  return first;
}

// The functions that would go. As a linker does, it takes all candidates for equal and parts those
// that refer to different things.
std::vector<Index> foldable_in(const Survey& build) {
  std::vector<Index> leader = first_copies(build);
  std::vector<bool> is_candidate(leader.size());
  for (Index owner = 0; owner < leader.size(); ++owner) {
    if (leader[owner] != owner) is_candidate[owner] = is_candidate[leader[owner]] = true;
  }
  std::vector<Index> candidates;
  for (Index owner = 0; owner < leader.size(); ++owner) {
    if (is_candidate[owner]) candidates.push_back(owner);
  }
  std::vector<std::uint64_t> keys(candidates.size());
  for (int round = 0; round < kMostRounds; ++round) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      keys[i] = mix(0, leader[candidates[i]]);
      // A sum, as labels cut equal functions into different pieces.
      for (const Reference& reference : build.graph.from(candidates[i])) {
        keys[i] += reference.count * mix(1, leader[reference.to_owner]);
      }
    }
    HashIndex index(candidates.size());
    for (Index i = 0; i < candidates.size(); ++i) {
      leader[candidates[i]] =
          candidates[index.find_or_add(keys[i], i, [&](Index k) { return keys[k] == keys[i]; })];
    }
  }
  std::erase_if(candidates, [&](Index owner) { return leader[owner] == owner; });
  return candidates;
}

std::int64_t bytes_of(const Survey& build, std::span<const Index> functions) {
  if (functions.empty()) return 0;
  std::vector<Fate> fates(build.owners.size());
  for (const Index function : functions) fates[function] = Fate::Goes;
  const Saving saving(build.ledger, std::move(fates));
  std::int64_t bytes = saving.in(Measure::Load).bytes;
  // A folded function leaves its dynamic symbol behind.
  for (const Piece& piece : build.ledger.pieces) {
    if (saving.loses(piece.owner) && piece.content == Content::Metadata) {
      bytes -= build.ledger.size_in(piece, Measure::Load);
    }
  }
  return bytes;
}

// In a diff the copies must be most of the growth, and not just come with a new operator or
// library.
bool explains_growth(const Inquiry& inquiry, std::vector<Index> functions) {
  const Survey& build = inquiry.build;
  std::vector<bool> is_newcomer(build.owners.size());
  for (Index i = 0; i < build.ledger.pieces.size(); ++i) {
    const FindingKind kind = inquiry.comparison->new_kinds[i];
    if (kind == FindingKind::OperatorAdded || kind == FindingKind::LibraryAdded) {
      is_newcomer[build.ledger.pieces[i].owner] = true;
    }
  }
  std::erase_if(functions, [&](Index owner) { return is_newcomer[owner]; });
  const std::int64_t more =
      bytes_of(build, functions) - bytes_of(*inquiry.old_build, foldable_in(*inquiry.old_build));
  return more >= kLeastBytes && more * 2 >= inquiry.load_delta();
}

}  // namespace

std::optional<Cause> find_foldable_code(const Inquiry& inquiry) {
  const Survey& build = inquiry.build;
  const bool comparing = inquiry.old_build != nullptr;
  if (!build.ledger.provenance.detail.code || (comparing && inquiry.load_delta() <= 0)) {
    return std::nullopt;
  }
  const std::vector<Index> functions = foldable_in(build);
  const std::int64_t saving = bytes_of(build, functions);
  if (saving < kLeastBytes) return std::nullopt;
  if (comparing) {
    if (!explains_growth(inquiry, functions)) return std::nullopt;
  } else {
    // Those that are instantiated per operator have a diagnosis of their own.
    std::vector<Index> others = functions;
    std::erase_if(others, [&](Index owner) { return build.ledger.owners[owner].per_operator; });
    if (bytes_of(build, others) < std::max(kLeastBytes, build.load / 50)) return std::nullopt;
  }
  std::vector<Evidence> evidence = build.largest(functions);
  std::string summary =
      fmt::format("{} identical to {}{}.", counted_with_verb(functions.size(), "function"),
                  functions.size() == 1 ? "another" : "others",
                  evidence[0].text.starts_with('[') ? "" : ", such as " + evidence[0].text);
  return Cause{{.summary = std::move(summary),
                .advice = "Compile with -ffunction-sections and link with -Wl,--icf=all (lld, gold "
                          "or mold); --icf=safe if the program compares function pointers.",
                .evidence = std::move(evidence),
                .saving = saving},
               saving};
}

}  // namespace sizediff

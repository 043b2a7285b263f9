// foldable-code: functions that are the same in every byte and reference, of which a linker with
// identical code folding keeps one.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/diagnoses/section_flags.h"
#include "explain/link/folding.h"
#include "explain/savings/identical_code.h"
#include "explain/tools.h"
#include "explain/wording.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastFoldedBytes = 256;

// In the trials these saved between none and all of what lld does, by rules that are not modelled.
bool folds_less(Linker linker) { return linker == Linker::Gold || linker == Linker::Mold; }

std::string advice_for(const Survey& build, std::span<const Index> copies) {
  const Linker linker = build.ledger.provenance.linker;
  const bool can = linker == Linker::Lld || linker == Linker::Gold || linker == Linker::Mold;
  // No file records the flag, and gold and mold leave some copies even with it.
  return fmt::format(
      "{}Link with {}. If the program compares function pointers, use --icf=safe, which saves "
      "less.",
      section_advice(build, copies),
      can ? "-Wl,--icf=all, if you do not yet" : "lld, gold or mold and -Wl,--icf=all");
}

Cause describe(const Survey& build, std::span<const Fold> folds, std::string summary) {
  const std::vector<Index> copies = functions_folded(build.ledger, folds);
  const std::int64_t saving = bytes_folded(build.link(), folds);
  const bool is_estimated = !folds_less(build.ledger.provenance.linker);
  return {{.summary = std::move(summary),
           .advice = advice_for(build, copies),
           .evidence = build.largest(copies),
           .saving = is_estimated ? std::optional(saving) : std::nullopt},
          saving};
}

std::optional<Cause> describe_copies(const Survey& build, std::span<const Fold> folds) {
  const std::vector<Index> copies = functions_folded(build.ledger, folds);
  if (copies.empty()) return std::nullopt;
  return describe(build, folds, summary_of_copies(build, copies));
}

// Of the folds that `apart` allows, those that the other build has made. It has one function of
// that size for them all, and either has the names of the rest for it, or callers that are as they
// were. A function that was deleted from the source takes a call with it.
std::vector<Fold> made_in_other(const Survey& apart, const Survey& other, std::vector<Fold> folds) {
  std::vector<bool> lost_call(apart.owners.size());
  std::vector<bool> kept_call(apart.owners.size());
  for (const Reference& reference : apart.ledger.references) {
    const Index from = apart.ledger.pieces[reference.from_piece].owner;
    if (apart.partner(from) == kNoIndex) continue;
    (apart.keeps_size_in(other, from) ? kept_call : lost_call)[reference.to_owner] = true;
  }
  std::set<std::uint64_t> aliases;
  for (const Alias& alias : other.ledger.aliases) {
    aliases.insert(name_key(other.ledger.texts[alias.name]));
  }
  std::map<Index, std::vector<Index>> classes;
  for (const Fold& fold : folds) {
    if (fold.table != kNoIndex || !apart.is_function(fold.kept)) continue;
    classes.try_emplace(fold.kept, 1, fold.kept).first->second.push_back(fold.copy);
  }
  std::erase_if(classes, [&](const auto& entry) {
    std::set<Index> counterparts;
    bool is_seen = false;
    for (const Index member : entry.second) {
      if (aliases.contains(apart.ledger.owners[member].key)) {
        is_seen = true;
      } else if (apart.partner(member) == kNoIndex) {
        if (lost_call[member]) return true;
        is_seen |= kept_call[member];
      } else {
        if (!apart.keeps_size_in(other, member)) return true;
        counterparts.insert(apart.partner(member));
      }
    }
    return !is_seen || counterparts.size() > 1;
  });
  std::erase_if(folds, [&](const Fold& fold) {
    return fold.table != kNoIndex || !classes.contains(fold.kept);
  });
  return folds;
}

}  // namespace

std::optional<Cause> find_folding_change(const Inquiry& inquiry) {
  // Without names, which of two copies the other build has is itself a guess.
  if (!inquiry.build.ledger.provenance.detail.code || !inquiry.build.is_named())
    return std::nullopt;
  for (const bool is_new : {true, false}) {
    const Survey& apart = inquiry.side(is_new);
    const Survey& other = inquiry.side(!is_new);
    const Linker linker = other.ledger.provenance.linker;
    if (!takes_gnu_flags(apart.ledger.provenance)) continue;
    // Two linkers that both fold do not fold the same, and GNU ld does not at all.
    if (linker_of(other.ledger.provenance) == Linker::Gnu ||
        (linker_of(apart.ledger.provenance) != Linker::Gnu &&
         apart.ledger.provenance.linker != linker)) {
      continue;
    }
    const std::vector<Fold> folds = find_folds(apart.link());
    const std::vector<Fold> made = made_in_other(apart, other, folds);
    const std::int64_t bytes = bytes_folded(apart.link(), made);
    if (bytes < kLeastFoldedBytes / 2 ||
        bytes_folded(other.link(), find_folds(other.link())) >= bytes) {
      continue;
    }
    // Compilers fold too, more so with LTO.
    std::vector<Index> members;
    for (const Fold& fold : made) members.insert(members.end(), {fold.copy, fold.kept});
    std::ranges::sort(members);
    if (unchanged_share(apart, other, members) < 0.85) continue;
    Cause cause = describe(
        apart, folds,
        fmt::format(
            "Identical code folding differs: the {} build folds {} that the {} build keeps.",
            side_name(!is_new),
            counted(std::ssize(made), "copy of a function", "copies of functions"),
            side_name(is_new)));
    cause.diagnosis.evidence = apart.largest(functions_folded(apart.ledger, made));
    if (!is_new) {
      cause.diagnosis.advice = "Link both with the same --icf to see what the source changed.";
      cause.diagnosis.saving.reset();
    }
    return cause;
  }
  return std::nullopt;
}

std::optional<Cause> find_foldable_code(const Inquiry& inquiry) {
  const Survey& build = inquiry.build;
  const Detail& detail = build.ledger.provenance.detail;
  const bool comparing = inquiry.old_build != nullptr;
  // Objects repeat their inline functions, of which any link keeps one.
  if (is_unlinked(build.ledger.provenance.kind)) return std::nullopt;
  if (!detail.code || !takes_gnu_flags(build.ledger.provenance) ||
      (comparing && (inquiry.load_delta() <= 0 || !build.is_named() ||
                     folds_less(build.ledger.provenance.linker)))) {
    return std::nullopt;
  }
  const std::vector<Fold> folds = find_folds(build.link());
  std::vector<Fold> telling = folds;
  std::int64_t least = build.load / 50;
  if (comparing) {
    // New copies must be most of the growth, and not just come with a new operator or library.
    std::vector<bool> is_newcomer(build.owners.size());
    for (Index i = 0; i < build.ledger.pieces.size(); ++i) {
      const FindingKind kind = inquiry.comparison->new_kinds[i];
      if (kind == FindingKind::OperatorAdded || kind == FindingKind::LibraryAdded) {
        is_newcomer[build.ledger.pieces[i].owner] = true;
      }
    }
    std::erase_if(telling, [&](const Fold& fold) {
      return is_newcomer[fold.copy] ||
             (build.partner(fold.copy) != kNoIndex && build.partner(fold.kept) != kNoIndex);
    });
    least = inquiry.load_delta() / 2;
  } else {
    // Those that are instantiated per operator have a diagnosis of their own.
    std::erase_if(telling,
                  [&](const Fold& fold) { return build.ledger.owners[fold.copy].per_operator; });
  }
  if (bytes_folded(build.link(), telling) < std::max(kLeastFoldedBytes, least)) return std::nullopt;
  return describe_copies(build, folds);
}

}  // namespace sizediff

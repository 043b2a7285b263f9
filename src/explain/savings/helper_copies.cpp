#include "explain/savings/helper_copies.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/prose.h"
#include "explain/savings/kinds.h"
#include "explain/savings/savings.h"
#include "explain/tools.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

// Pairs of a copy and the first of its kind, which belongs to another operator.
std::vector<std::pair<Index, Index>> copies_in(const Survey& build, Copies which) {
  const Ledger& ledger = build.ledger;
  std::vector<std::pair<Index, Index>> copies;
  for (const Piece& piece : ledger.pieces) {
    if (piece.copy_of == kNoIndex || piece.content != Content::Code) continue;
    if (which == Copies::NamedForOperator && !ledger.owners[piece.owner].per_operator) continue;
    if (ledger.labels[piece.label].role == Role::Error) continue;
    if (build.owners[piece.owner].op == build.owners[piece.copy_of].op) continue;
    if (copies.empty() || copies.back().first != piece.owner) {
      copies.emplace_back(piece.owner, piece.copy_of);
    }
  }
  return copies;
}

// A helper that is inlined leaves its switch within one of the operator's own.
bool has_inlined_copies(const Prospect& prospect, const Families& families) {
  const Ledger& ledger = prospect.ledger;
  return std::ranges::any_of(ledger.dtype_cases, [&](const DtypeCase& entry) {
    return !entry.within.empty() && !ledger.owners[entry.owner].per_operator &&
           std::ranges::any_of(families, [&](const auto& family) {
             return family.second.operators.contains(ledger.texts[entry.op]);
           });
  });
}

}  // namespace

Families families_in(const Survey& build, const Survey* other, Copies which) {
  const std::vector<std::pair<Index, Index>> copies = copies_in(build, which);
  std::vector<std::string> names(copies.size());
  parallel_for(copies.size(), [&](std::size_t i, unsigned) {
    names[i] = outer_template_of(build.name(copies[i].first));
  });
  Families families;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const auto [copy, first] = copies[i];
    Family& family = families[names[i]];
    family.copies.push_back(copy);
    family.operators.insert({build.operator_of(copy), build.operator_of(first)});
    family.operators.erase("");
    family.bytes += build.owners[copy].load;
    if (other != nullptr && other->operators.contains(build.operator_of(copy)) &&
        other->operators.contains(build.operator_of(first))) {
      family.bytes_in_common += build.owners[copy].load;
    }
  }
  return families;
}

std::int64_t count_of(const Families& families) {
  std::int64_t count = 0;
  for (const auto& [name, family] : families) count += std::ssize(family.copies);
  return count;
}

std::vector<bool> flags_of(const Families& families, const Survey& build) {
  std::vector<bool> is_copy(build.owners.size());
  for (const auto& [name, family] : families) {
    for (const Index copy : family.copies) is_copy[copy] = true;
  }
  return is_copy;
}

bool selects_dtypes(const Ledger& ledger, const std::vector<bool>& is_copy) {
  return std::any_of(ledger.dtype_cases.begin(), ledger.dtype_cases.end(),
                     [&](const DtypeCase& entry) {
                       return is_copy[entry.owner] && entry.state != CaseState::Live;
                     });
}

std::vector<Evidence> evidence_of(const Families& families) {
  std::vector<Evidence> evidence;
  for (const auto& [name, family] : families) {
    evidence.push_back(
        {fmt::format("{}: {} in {}", brief(name),
                     counted(std::ssize(family.copies), "further copy", "further copies"),
                     counted(std::ssize(family.operators), "operator")),
         name, family.bytes});
  }
  keep_largest(evidence);
  return evidence;
}

std::string summary_of(const Families& families) {
  std::set<std::string_view> operators;
  for (const auto& [name, family] : families) {
    operators.insert(family.operators.begin(), family.operators.end());
  }
  const auto others = std::ssize(families) - 1;
  return fmt::format("Helpers are instantiated per operator: {} hold {} of {}{}.",
                     counted(std::ssize(operators), "operator"),
                     counted(count_of(families), "further copy", "further copies"),
                     brief(evidence_of(families)[0].symbol),
                     others == 0 ? "" : " and " + counted(others, "other template"));
}

// per-operator-instantiation: each copy gives way to the first of its kind. Its own strings go too.
Opening offer_shared_helpers(const Prospect& prospect, const Remedies& remedies) {
  const Remedy* remedy = remedies.step("share");
  if (remedy == nullptr) return {};
  const Families families = families_in(prospect.build, nullptr);
  if (families.empty() || selects_dtypes(prospect.ledger, flags_of(families, prospect.build))) {
    return {};
  }
  Offer offer = {.spread = 0.1, .summary = summary_of(families), .evidence = evidence_of(families)};
  for (const auto& [name, family] : families) append(offer.cut.symbols, family.copies);
  apply_words(*remedy, offer);
  // The compiler decides anew what to inline of a shared helper. Rebuilds by GCC saved from 10%
  // less to 26% more than the copies that show; Clang inlines a shared helper all the same.
  if (has_compiler(prospect.ledger.provenance, "Clang") || has_inlined_copies(prospect, families)) {
    const std::int64_t bytes = prospect.build.link().without(offer.cut).in(Measure::Load).bytes;
    if (!is_worthwhile(bytes, prospect.build.load)) return {};
    return {.lead = Lead{.summary = fmt::format("{} Those take {}. {}", offer.summary,
                                                counted(bytes, "byte"), offer.change.edit),
                         .evidence = offer.evidence}};
  }
  return {std::move(offer)};
}

}  // namespace sizediff

// per-operator-instantiation: a template takes the operator's name, and so each operator has a copy
// of code that they could share.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/parallel.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastBytes = 128;

// The further copies of one template's instances.
struct Family {
  std::vector<Index> copies;
  std::set<std::string_view> operators;
  // Of the copies in operators that the other build has too.
  std::int64_t bytes_in_common = 0;
  std::int64_t bytes = 0;
};

using Families = std::map<std::string, Family>;

// Pairs of a copy and the first of its kind, which belongs to another operator.
std::vector<std::pair<Index, Index>> copies_in(const Survey& build) {
  const Ledger& ledger = build.ledger;
  std::vector<std::pair<Index, Index>> copies;
  for (const Piece& piece : ledger.pieces) {
    if (piece.copy_of == kNoIndex || piece.content != Content::Code) continue;
    if (!ledger.owners[piece.owner].per_operator) continue;
    if (ledger.labels[piece.label].role == Role::Error) continue;
    if (build.owners[piece.owner].op == build.owners[piece.copy_of].op) continue;
    if (copies.empty() || copies.back().first != piece.owner) {
      copies.emplace_back(piece.owner, piece.copy_of);
    }
  }
  return copies;
}

Families families_in(const Survey& build, const Survey* other) {
  const std::vector<std::pair<Index, Index>> copies = copies_in(build);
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

// Leaves the templates that the old build's operators did not have copies of already. Inlining
// hides some copies in each build, so a few more are no change.
void drop_old_families(Families& families, const Inquiry& inquiry) {
  const Families before = families_in(*inquiry.old_build, &inquiry.build);
  if (count_of(before) * 2 > count_of(families)) return families.clear();
  std::erase_if(families, [&](const auto& entry) {
    const auto old = before.find(entry.first);
    return entry.second.bytes_in_common == 0 ||
           (old != before.end() && old->second.copies.size() * 4 > entry.second.copies.size());
  });
}

std::vector<bool> flags_of(const Families& families, const Survey& build) {
  std::vector<bool> is_copy(build.owners.size());
  for (const auto& [name, family] : families) {
    for (const Index copy : family.copies) is_copy[copy] = true;
  }
  return is_copy;
}

// With selection checks in it a helper is large, and its copies that were inlined count as much as
// those that can be seen. Once the checks are folded, a shared one must keep more cases than each
// had.
bool selects_dtypes(const Ledger& ledger, const std::vector<bool>& is_copy) {
  return std::any_of(ledger.dtype_cases.begin(), ledger.dtype_cases.end(),
                     [&](const DtypeCase& entry) {
                       return is_copy[entry.owner] && entry.state != CaseState::Live;
                     });
}

}  // namespace

std::optional<Cause> find_per_operator_instances(const Inquiry& inquiry) {
  Families families = families_in(inquiry.build, inquiry.old_build);
  if (inquiry.old_build != nullptr && !families.empty()) drop_old_families(families, inquiry);
  if (families.empty()) return std::nullopt;
  const Survey& build = inquiry.build;
  const std::vector<bool> is_copy = flags_of(families, build);
  const std::int64_t bytes = build.saving_without(build.with_retained(is_copy));
  if (bytes < std::max(kLeastBytes, build.load / 500)) return std::nullopt;

  std::vector<Evidence> evidence;
  std::set<std::string_view> operators;
  for (const auto& [name, family] : families) {
    evidence.push_back(
        {fmt::format("{}: {} in {}", brief(name),
                     counted(std::ssize(family.copies), "further copy", "further copies"),
                     counted(std::ssize(family.operators), "operator")),
         name, family.bytes});
    operators.insert(family.operators.begin(), family.operators.end());
  }
  keep_largest(evidence);
  const auto others = std::ssize(families) - 1;
  std::string summary = fmt::format(
      "{}{} instantiated per operator: {} hold {} further {} ({} bytes).",
      brief(evidence[0].symbol),
      others == 0 ? " is" : fmt::format(" and {} are", counted(others, "other template")),
      counted(std::ssize(operators), "operator"), with_commas(count_of(families)),
      count_of(families) == 1 ? "copy" : "copies", with_commas(bytes));
  return Cause{
      {.summary = std::move(summary),
       .advice =
           "Instantiate with one name for all operators, and select their dtypes for that name.",
       .evidence = std::move(evidence),
       .saving = selects_dtypes(build.ledger, is_copy) ? std::nullopt : std::optional(bytes)},
      bytes};
}

}  // namespace sizediff

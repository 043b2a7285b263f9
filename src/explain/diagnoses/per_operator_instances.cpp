// per-operator-instantiation: a template takes the operator's name, and so each operator has a copy
// of code that they could share.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/findings/changes.h"
#include "explain/retention.h"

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

// The copies and what only they use.
std::int64_t size_of(const Survey& build, const Families& families) {
  const Ledger& ledger = build.ledger;
  std::vector<bool> is_copy(ledger.owners.size());
  for (const auto& [name, family] : families) {
    for (const Index copy : family.copies) is_copy[copy] = true;
  }
  const std::vector<Index> freed = Retention(build.graph).freed_with([&](Index piece) {
    return is_copy[ledger.pieces[piece].owner];
  });
  return freed_bytes(ledger, freed, Measure::Load);
}

// A helper that an operator uses once is inlined, and shows only as a switch inside a case. Where
// it holds selection checks it is large and sharing saves it too, so the visible copies tell too
// little.
bool hides_large_copies(const Survey& build, const std::set<std::string_view>& operators) {
  std::vector<bool> is_visible(build.owners.size());
  for (const auto& [copy, first] : copies_in(build)) is_visible[copy] = is_visible[first] = true;
  std::int64_t visible = 0;
  std::int64_t inlined = 0;
  for (const DtypeCase& entry : build.ledger.dtype_cases) {
    if (entry.state != CaseState::Live && entry.within != Text::Empty &&
        operators.contains(build.ledger.texts[entry.op])) {
      ++(is_visible[entry.owner] ? visible : inlined);
    }
  }
  return inlined * 4 > visible;
}

}  // namespace

std::optional<Cause> find_per_operator_instances(const Inquiry& inquiry) {
  Families families = families_in(inquiry.build, inquiry.old_build);
  if (inquiry.old_build != nullptr && !families.empty()) drop_old_families(families, inquiry);
  if (families.empty()) return std::nullopt;
  const std::int64_t bytes = size_of(inquiry.build, families);
  if (bytes < std::max(kLeastBytes, inquiry.build.load / 500)) return std::nullopt;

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
      "{}{} the operator's name as a template argument, so {} hold {} of code that they could "
      "share.",
      brief(evidence[0].symbol),
      others == 0 ? " takes" : fmt::format(" and {} take", counted(others, "other template")),
      counted(std::ssize(operators), "operator"),
      counted(count_of(families), "further copy", "further copies"));
  return Cause{{.summary = std::move(summary),
                .advice = "Give all operators one name there (ExecuTorch's "
                          "kGenericElementwiseOpName), and select the dtypes of all for that name.",
                .evidence = std::move(evidence),
                .saving = hides_large_copies(inquiry.build, operators) ? std::nullopt
                                                                       : std::optional(bytes)},
               bytes};
}

}  // namespace sizediff

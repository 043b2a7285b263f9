// per-operator-instantiation: a template takes the operator's name, and so each operator has a copy
// of code that they could share.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/parallel.h"
#include "base/prose.h"
#include "explain/diagnoses/causes.h"
#include "explain/savings/helper_copies.h"
#include "explain/wording.h"

namespace sizediff {
namespace {

constexpr std::int64_t kLeastCopiedBytes = 128;

// Leaves the templates that the old build's operators did not have copies of already. Inlining
// hides some copies in each build, so a few more are no change.
void drop_old_families(Families& families, const Inquiry& inquiry) {
  const Families before = families_in(*inquiry.old_build, nullptr);
  if (count_of(before) * 2 > count_of(families)) return families.clear();
  const Families clones = families_in(*inquiry.old_build, nullptr, Copies::InAnyForm);
  std::erase_if(families, [&](const auto& entry) {
    const auto old = before.find(entry.first);
    const auto cloned = clones.find(entry.first);
    return entry.second.bytes_in_common == 0 ||
           (cloned != clones.end() && cloned->second.bytes * 4 > entry.second.bytes) ||
           (old != before.end() && old->second.copies.size() * 4 > entry.second.copies.size());
  });
}

// What every mangled name of a template holds: its own name, unless that is an operator's.
std::string word_in_symbols(const std::string& name) {
  const std::string word = name.substr(name.find_last_of(": ") + 1);
  return name.find("::operator") == std::string::npos &&
                 word.find_first_of("~()[]<>") == std::string::npos
             ? word
             : "";
}

// What all instances of the templates cost, with what only they use.
std::int64_t cost_of(const Families& families, const Survey& build) {
  std::set<std::string> words;
  for (const auto& [name, family] : families) words.insert(word_in_symbols(name));
  std::vector<std::uint8_t> is_instance(build.owners.size());
  parallel_for(is_instance.size(), [&](std::size_t i, unsigned) {
    const auto owner = static_cast<Index>(i);
    if (!build.is_function(owner)) return;
    const std::string_view name = build.name(owner);
    // Few names are worth demangling.
    const bool may_be = std::any_of(words.begin(), words.end(), [&](const std::string& word) {
      return name.find(word) != std::string_view::npos;
    });
    is_instance[i] = may_be && families.contains(outer_template_of(name)) ? 1 : 0;
  });
  return build.saving_without(std::vector<bool>(is_instance.begin(), is_instance.end()));
}

}  // namespace

std::optional<Cause> find_per_operator_instances(const Inquiry& inquiry) {
  Families families = families_in(inquiry.build, inquiry.old_build);
  if (inquiry.old_build != nullptr && !families.empty()) drop_old_families(families, inquiry);
  if (families.empty()) return std::nullopt;
  const Survey& build = inquiry.build;
  const std::vector<bool> is_copy = flags_of(families, build);
  const std::int64_t bytes = build.saving_without(is_copy);
  const std::int64_t least = std::max(kLeastCopiedBytes, build.load / 500);
  if (bytes < least) return std::nullopt;

  // A shared helper can be larger than a copy that is fitted to its one caller, or be cloned all
  // the same. Only an old build shows what the compiler makes of it.
  std::optional<std::int64_t> saving;
  if (inquiry.old_build != nullptr) {
    // What the instances grew by may have been saved around them, as in exported symbols.
    const std::int64_t growth = std::min(
        inquiry.load_delta(), cost_of(families, build) - cost_of(families, *inquiry.old_build));
    if (growth < least) return std::nullopt;
    if (std::abs(bytes - growth) * 10 <= growth && !selects_dtypes(build.ledger, is_copy)) {
      saving = bytes;
    }
  }

  std::vector<Evidence> evidence = evidence_of(families);
  const bool is_one = count_of(families) == 1;
  std::string summary = fmt::format("{} With {} error paths and all that only {}, that is {}.",
                                    summary_of(families), is_one ? "its" : "their",
                                    is_one ? "it uses" : "they use", counted(bytes, "byte"));
  return Cause{
      {.summary = std::move(summary),
       .advice =
           "Instantiate with one name for all operators, and select their dtypes for that name.",
       .evidence = std::move(evidence),
       .saving = saving},
      bytes};
}

}  // namespace sizediff

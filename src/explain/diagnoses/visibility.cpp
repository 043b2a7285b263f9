// visibility-differs: one build exports what the other keeps to itself. An export has a dynamic
// symbol, is reached through stubs and slots, and keeps all that it refers to in the link.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/prose.h"
#include "explain/diagnoses/recorded_flags.h"
#include "read/link_flags.h"

namespace sizediff {
namespace {

// A few are as likely to have become `static`.
constexpr std::size_t kLeastSymbols = 5;

std::string visibility_of(std::string_view command) {
  const std::string_view flag = last_flag(command, {"-fvisibility="});
  return std::string(flag.empty() ? "-fvisibility=default" : flag);
}

std::vector<Index> exports_of(const Survey& build) {
  std::vector<Index> exports;
  for (Index owner = 0; owner < build.owners.size(); ++owner) {
    if (build.ledger.owners[owner].root == Root::Exported) exports.push_back(owner);
  }
  return exports;
}

std::int64_t code_of(const Survey& build) {
  std::int64_t bytes = 0;
  for (const OwnerSizes& owner : build.owners) bytes += owner.code;
  return bytes;
}

// The exports of `wide` that `narrow` has without exporting them. A stripped file no longer names
// these, so there they are the exports that it lacks, if that is most and their code is still
// there.
std::vector<Index> hidden_in(const Survey& narrow, const Survey& wide) {
  std::set<std::uint64_t> still;
  for (const Index owner : exports_of(narrow)) still.insert(narrow.ledger.owners[owner].key);
  std::vector<Index> lost = exports_of(wide);
  const bool named = narrow.is_named();
  // Instances of templates come and go with inlining.
  std::erase_if(lost, [&](Index owner) {
    return named ? wide.partner(owner) == kNoIndex
                 : wide.ledger.owners[owner].binding == Binding::Weak;
  });
  const std::size_t all = lost.size();
  std::erase_if(lost, [&](Index owner) {
    return still.contains(wide.ledger.owners[owner].key) ||
           (named && narrow.ledger.owners[wide.partner(owner)].root != Root::None);
  });
  const bool tells = named ? lost.size() * 4 >= all
                           : still.size() * 4 <= all && code_of(narrow) * 2 >= code_of(wide);
  return tells && lost.size() >= kLeastSymbols ? lost : std::vector<Index>();
}

}  // namespace

std::optional<Cause> find_visibility_change(const Inquiry& inquiry) {
  if (!inquiry.build.ledger.provenance.detail.contents) return std::nullopt;
  const std::optional<SettingChange> change = changed_setting(inquiry, visibility_of);
  for (const bool is_new : {true, false}) {
    const Survey& wide = inquiry.side(is_new);
    const Survey& narrow = inquiry.side(!is_new);
    const auto more = std::ssize(exports_of(wide));
    const auto fewer = std::ssize(exports_of(narrow));
    if (more <= fewer) continue;
    const std::vector<Index> hidden = hidden_in(narrow, wide);
    if (hidden.empty() && !change) continue;
    Cause cause = {
        {.summary = fmt::format("Visibility differs: the {} build exports {}, and the {} build {}.",
                                side_name(is_new), counted(more, "symbol"), side_name(!is_new),
                                with_commas(fewer)),
         .advice =
             fmt::format("Give both the same {}.", flags_of(wide.ledger.provenance.linker).exports),
         .evidence = hidden.empty() ? change_evidence(*change) : wide.largest(hidden),
         .basis = change || narrow.is_named() ? Basis::Recorded : Basis::Inferred},
        std::abs(inquiry.load_delta()) / 2};
    if (change) cause.diagnosis.summary += fmt::format(" By its flags, {}.", change_text(*change));
    return cause;
  }
  return std::nullopt;
}

}  // namespace sizediff

#include "explain/findings/strings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "base/prose.h"
#include "ledger/dimension.h"

namespace sizediff {
namespace {

constexpr std::size_t kWidestQuote = 64;

bool is_string(const Change& change) {
  return change.owner().kind == OwnerKind::String && change.piece().content == Content::String;
}

}  // namespace

void quote_strings(Finding& finding, Changes changes, bool are_listed) {
  const std::vector<Share> strings = shares_of(changes, [](const Change& change) {
    const Owner& owner = change.owner();
    return is_string(change) ? std::optional(mix(owner.key, owner.fingerprint)) : std::nullopt;
  });
  for (const bool came : {finding.delta > 0, finding.delta < 0}) {
    const auto goes_so = [&](const Share& share) { return (share.bytes > 0) == came; };
    const auto largest = std::find_if(strings.begin(), strings.end(), goes_so);
    if (largest == strings.end()) continue;
    const std::string quote = symbol_label(largest->example->ledger(), largest->example->owner());
    finding.evidence.push_back({.text = brief(quote, kWidestQuote),
                                .bytes = largest->bytes,
                                .remark = came ? "added" : "removed",
                                .listed = are_listed});
  }
}

void note_unused_strings(Finding& finding, Changes changes) {
  const Ledger& ledger = changes[0].ledger();
  std::vector<bool> used(ledger.owners.size());
  bool any_used = false;
  for (const Reference& reference : ledger.references) {
    used[reference.to_owner] = true;
    any_used = any_used || ledger.owners[reference.to_owner].kind == OwnerKind::String;
  }
  // Where the code was not read, no string seems to be used.
  if (!ledger.provenance.detail.code || !any_used) return;
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  for (const Change& change : changes) {
    if (!is_string(change) || used[change.piece().owner]) continue;
    ++count;
    bytes += change.bytes;
  }
  if (!is_most_of(finding.delta, bytes)) return;
  const std::string which = bytes != finding.delta
                                ? fmt::format("{} ({})", counted(count, "string"), with_sign(bytes))
                            : count == 1 ? "it"
                                         : "them";
  finding.summary += fmt::format(
      ". Nothing is seen to refer to {}; a function that the linker discards can leave its strings "
      "behind",
      which);
  finding.evidence.push_back({counted(count, "string") + " with no reference found", "", bytes});
}

}  // namespace sizediff

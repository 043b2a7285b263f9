// foldable-code: functions that are the same in every byte and reference, of which a linker with
// identical code folding keeps one.

#include "explain/savings/identical_code.h"

#include <fmt/format.h>

#include "explain/savings/kinds.h"
#include "explain/savings/unused_sections.h"
#include "explain/wording.h"

namespace sizediff {

std::string summary_of_copies(const Survey& build, const std::vector<Index>& copies) {
  const std::string largest = build.largest(copies)[0].text;
  return fmt::format("Code is repeated: {} identical to {}{}.",
                     counted_with_verb(copies.size(), "function"),
                     copies.size() == 1 ? "another" : "others",
                     largest.starts_with('[') ? "" : ", such as " + largest);
}

Opening offer_folding(const Prospect& prospect, const Remedies& remedies) {
  const Survey& build = prospect.build;
  const Remedy* remedy = remedies.step("flag");
  if (remedy == nullptr || !prospect.knows_own_code()) return {};
  Offer offer = {.folds = find_folds(build.link()), .spread = 0.08};
  const std::vector<Index> copies = functions_folded(prospect.ledger, offer.folds);
  if (copies.empty()) return {};
  add_section_flags(prospect, copies, offer);
  apply_words(*remedy, offer);
  offer.evidence = build.largest(copies);
  offer.summary = summary_of_copies(build, copies);
  return {std::move(offer)};
}

}  // namespace sizediff

// exit-handlers: firmware registers its static objects' destructors for an exit that never comes.

#include <fmt/format.h>

#include <set>

#include "explain/savings/kinds.h"
#include "explain/tools.h"

namespace sizediff {

Opening offer_no_exit_handlers(const Prospect& prospect, const Remedies& remedies) {
  const Remedy* remedy = remedies.step("destructors");
  if (remedy == nullptr || !is_firmware(prospect.ledger)) return {};
  std::vector<Use> uses = prospect.own_uses_of(prospect.symbols(remedy->drops));
  std::erase_if(uses, [&](const Use& use) {
    return use.reference == nullptr || !prospect.build.is_prebuilt(use.to);
  });
  if (uses.empty()) return {};

  Offer offer = {.spread = 0.05};
  std::set<std::string> names;
  const std::span<const Pattern> destructors = names_in(*remedy, "destructors");
  for (const Use& use : uses) {
    offer.cut.unused.push_back(use.to);
    names.emplace(prospect.name_among(use.to, remedy->drops));
    const auto bytes = static_cast<double>(figure_in(*remedy, "per call") * use.reference->count);
    offer.trims.push_back(trim_by(prospect.ledger, use.reference->from_piece, bytes, 0.5));
    for (const Reference& reference : prospect.build.graph.from(use.from)) {
      if (reference.kind == ReferenceKind::Use &&
          matches_any(destructors, prospect.name_among(reference.to_owner, destructors))) {
        offer.cut.references.push_back(prospect.index_of(reference));
      }
    }
  }
  offer.summary = fmt::format("Destructors of static objects are registered to run at exit, {}.",
                              prospect.places_of(uses));
  offer.evidence = prospect.evidence_of(uses);
  apply_words(*remedy, offer, std::vector(names.begin(), names.end()));
  return {std::move(offer)};
}

}  // namespace sizediff

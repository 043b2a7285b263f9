#include "explain/link/removal.h"

namespace sizediff {

bool is_seen_to_keep_unused(const Holds& holds) {
  const Ledger& ledger = holds.ledger();
  const Provenance& build = ledger.provenance;
  if (build.lists_discarded || !build.detail.map || !build.detail.code) return keeps_unused(build);
  std::int64_t alone = 0;
  std::int64_t unused = 0;
  for (Index i = 0; i < ledger.owners.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    const Holds::Traits& traits = holds.traits(i);
    if (owner.kind != OwnerKind::Function || owner.input_section == kNoIndex ||
        traits.shares_section || owner.root != Root::None ||
        ledger.input_sections[owner.input_section].keeping != Keeping::WhenUsed) {
      continue;
    }
    ++alone;
    unused += traits.is_referred_to ? 0 : 1;
  }
  return unused >= 5 && unused * 12 >= alone;
}

}  // namespace sizediff

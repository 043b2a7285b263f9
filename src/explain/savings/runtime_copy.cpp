#include "explain/savings/runtime_copy.h"

#include <algorithm>

#include "base/file_name.h"
#include "explain/savings/prospect.h"

namespace sizediff {
namespace {

// With a map, its archives' members. Without, the symbols that have its names; but a weak one may
// be an instance that the user's code compiles for itself.
Estimate size_of_copy(const Prospect& prospect, const Remedy& remedy, Measure measure) {
  const Ledger& ledger = prospect.ledger;
  const LinkModel& link = prospect.build.link();
  Cut likely;
  Cut most;
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Index object = ledger.owners[ledger.pieces[i].owner].object;
    if (object != kNoIndex &&
        matches_any(names_in(remedy, "archives"), file_name_of(ledger.objects[object].archive))) {
      likely.pieces.push_back(i);
    }
  }
  if (!likely.pieces.empty()) return link.without(likely).in(measure);
  for (const Index owner : prospect.symbols(remedy.drops)) {
    if (ledger.owners[owner].kind == OwnerKind::Import) continue;
    (ledger.owners[owner].binding == Binding::Weak ? likely.hidden : likely.symbols)
        .push_back(owner);
    most.symbols.push_back(owner);
  }
  Estimate size = link.without(likely).in(measure);
  size.high = std::max(size.high, link.without(most).in(measure).high);
  return size;
}

}  // namespace

std::optional<RuntimeCopy> find_runtime_copy(const Survey& build, Measure measure) {
  const Ledger& ledger = build.ledger;
  if (!is_linked(ledger.provenance.kind)) return std::nullopt;
  const Prospect prospect(build);
  const Remedy* remedy = prospect.remedies("duplicate-files").step("runtime");
  if (remedy == nullptr) return std::nullopt;
  if (matches_any(names_in(*remedy, "shared"), file_name_of(ledger.provenance.path))) {
    return RuntimeCopy{remedy, true};
  }
  const auto is_defined = [&](Index owner) {
    return ledger.owners[owner].kind != OwnerKind::Import;
  };
  if (std::ranges::any_of(prospect.symbols(*remedy, "core"), is_defined)) {
    return RuntimeCopy{remedy, false, size_of_copy(prospect, *remedy, measure)};
  }
  const bool has_message = std::ranges::any_of(ledger.owners, [&](const Owner& it) {
    return it.kind == OwnerKind::String &&
           matches_any(names_in(*remedy, "messages"), ledger.texts[it.name]);
  });
  return has_message ? std::optional(RuntimeCopy{remedy}) : std::nullopt;
}

}  // namespace sizediff

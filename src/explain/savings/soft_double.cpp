// soft-double: the user's code computes in double on a processor that has no hardware for it.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/file_name.h"
#include "base/prose.h"
#include "explain/savings/allowance.h"
#include "explain/savings/kinds.h"
#include "explain/wording.h"
#include "ledger/formatting.h"

namespace sizediff {
namespace {

// What a maths function loses as its float form takes its place.
constexpr Share kMathsFunction = {0.3, 0.42, 0.55};

bool prints_floats(const Ledger& ledger) {
  return std::ranges::any_of(ledger.owners,
                             [](const Owner& it) { return asks_for_floats(it.formatting); });
}

bool lies_in(const Ledger& ledger, Index owner, std::span<const Pattern> archives) {
  const Index object = ledger.owners[owner].object;
  return object != kNoIndex && matches_any(archives, file_name_of(ledger.objects[object].archive));
}

// Without hardware for float, each routine that the user's code or its maths functions call has
// its like for float come in, whether or not the one for double can go.
void add_float_routines(const Prospect& prospect, const Remedy& remedy, const Saving& gone,
                        std::span<const Use> own_uses, Offer& offer) {
  const auto call = std::ranges::find_if(own_uses, [](const Use& it) { return it.reference; });
  for (const auto& [name, bytes] : remedy.figures) {
    const bool is_called =
        std::ranges::any_of(prospect.uses_of(prospect.symbols(remedy, name)), [&](const Use& use) {
          return prospect.is_own(use.from) ||
                 (gone.loses(use.from) &&
                  lies_in(prospect.ledger, use.from, names_in(remedy, "libraries")));
        });
    if (!is_called || call == own_uses.end()) continue;
    if (const Index present = prospect.symbol(name); present != kNoIndex) {
      offer.cut.needed.push_back(present);
    } else {
      offer.trims.push_back(
          trim_by(prospect.ledger, call->reference->from_piece, static_cast<double>(-bytes), 0.15));
    }
  }
}

}  // namespace

Opening offer_no_soft_doubles(const Prospect& prospect, const Remedies& remedies) {
  const Ledger& ledger = prospect.ledger;
  const Survey& build = prospect.build;
  const Remedy* remedy = remedies.step("floats");
  if (remedy == nullptr) return {};
  std::vector<Index> routines = prospect.symbols(remedy->drops);
  std::erase_if(routines, [&](Index owner) { return !build.is_prebuilt(owner); });
  // A float that is printed is passed as a double.
  if (prints_floats(ledger)) {
    const std::vector<Index> needed = prospect.symbols(remedy->needs);
    std::erase_if(routines, [&](Index owner) { return has(needed, owner); });
  }
  std::vector<Index> functions = prospect.symbols(*remedy, "functions");
  std::erase_if(functions, [&](Index owner) { return !build.is_prebuilt(owner); });
  Cut all = {.unused = routines};
  append(all.unused, functions);
  const std::vector<Use> uses = prospect.own_uses_of(all.unused);
  if (routines.empty() || uses.empty()) return {};
  // A runtime's results would change, and its source is not the user's to edit.
  std::set<Index> users;
  for (const Use& use : uses) {
    if (build.owners[use.from].op != Text::Empty) return {};
    users.insert(use.from);
  }

  const Saving gone = build.link().without(all);
  Offer offer = {.cut = {.unused = routines}, .spread = 0.04};
  add_float_routines(prospect, *remedy, gone, uses, offer);
  for (const Index routine : prospect.symbols(*remedy, "passengers")) {
    if (gone.loses(routine) || !prospect.own_uses_of({&routine, 1}).empty()) continue;
    add_allowance(prospect, {-1.1 * build.owners[routine].load, 0, 0}, offer);
  }
  // A function whose float form is linked already just goes.
  for (const Index function : functions) {
    const std::string name(prospect.name_among(function, names_in(*remedy, "functions")));
    if (prospect.symbol(name + "f") != kNoIndex) offer.cut.unused.push_back(function);
  }
  for (Index i = 0; i < ledger.pieces.size(); ++i) {
    const Index owner = ledger.pieces[i].owner;
    if (!gone.loses(owner) || !lies_in(ledger, owner, names_in(*remedy, "libraries"))) continue;
    offer.trims.push_back({i, kMathsFunction});
    for (const Reference& reference : prospect.references_of(i)) {
      if (has(routines, reference.to_owner)) {
        offer.cut.references.push_back(prospect.index_of(reference));
      }
    }
  }
  for (const Use& use : uses) {
    if (use.reference == nullptr) continue;
    const auto bytes = static_cast<double>(figure_in(*remedy, "per call") * use.reference->count);
    offer.trims.push_back(trim_by(ledger, use.reference->from_piece, bytes, 0.6));
  }
  offer.summary =
      fmt::format("Double arithmetic is done in software, {}.", prospect.places_of(uses));
  offer.evidence = prospect.evidence_of(uses);
  for (Evidence& item : offer.evidence) item.listed = true;
  apply_words(*remedy, offer);
  if (users.size() <= kMostEvidence) return {std::move(offer)};
  // Too many to list, and hardly an oversight.
  const std::int64_t bytes = gone.in(prospect.measure).bytes;
  if (bytes < build.load / 50) return {};
  return {.lead = Lead{.summary = fmt::format("{} Its routines take {}. {}", offer.summary,
                                              counted(bytes, "byte"), offer.change.edit),
                       .evidence = offer.evidence}};
}

}  // namespace sizediff

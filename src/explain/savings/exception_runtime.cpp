// exception-runtime: the unwinder, the personality routine and a demangler are linked statically,
// and stay as long as any one thing holds them. Each step of the rules is such a thing.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "explain/link/removal.h"
#include "explain/savings/exceptions.h"
#include "explain/savings/kinds.h"
#include "explain/tools.h"

namespace sizediff {
namespace {

struct Holder {
  const Remedy* remedy = nullptr;
  std::vector<Use> uses;
};

// A flag for the compiler changes the user's code alone. A definition serves the libraries too.
bool recompiles(const Remedy& remedy) { return !remedy.compile.empty(); }

void add_cut(const Prospect& prospect, const Holder& holder, Offer& offer) {
  const Remedy& remedy = *holder.remedy;
  const std::vector<Index> needed = prospect.symbols(remedy.needs);
  append(offer.cut.needed, needed);
  if (remedy.step == "cleanups") return cut_unwinding(prospect, remedy, offer);
  append(recompiles(remedy) ? offer.cut.unused : offer.cut.symbols, prospect.symbols(remedy.drops));
  // Other linkers take a symbol's member before they look at the flags that replace it.
  if (!remedy.link.empty() && linker_of(prospect.ledger.provenance) != Linker::Gnu) {
    for (const Use& use : holder.uses) {
      const Index member = prospect.ledger.owners[use.to].object;
      offer.cut.needed.push_back(prospect.build.link().holds().taken(member));
    }
  }
  // What the user's code loses at each call, or gains for each symbol that it defines.
  std::set<Index> seen;
  for (const Use& use : holder.uses) {
    if (use.reference == nullptr) continue;
    const Index piece = use.reference->from_piece;
    if (remedy.step == "uncaught") {
      if (!prospect.is_error_path(piece) || !seen.insert(piece).second) continue;
      cut_references(prospect, piece, needed, offer.cut);
      offer.trims.push_back({piece, {0.3, 0.8, 1}});
      continue;
    }
    const std::int64_t bytes = figure_in(remedy, "per call") * use.reference->count -
                               (seen.insert(use.to).second ? figure_in(remedy, "definition") : 0);
    offer.trims.push_back(trim_by(prospect.ledger, piece, static_cast<double>(bytes), 0.8));
  }
}

void add_words(const Prospect& prospect, const Holder& holder, Offer& offer) {
  const Remedy& remedy = *holder.remedy;
  std::set<std::string> names;
  for (const Use& use : holder.uses) names.emplace(prospect.name_among(use.to, remedy.drops));
  apply_words(remedy, offer, std::vector(names.begin(), names.end()));
  for (Evidence& item : prospect.evidence_of(holder.uses, remedy.what)) {
    item.listed = remedy.step == "uncaught";
    offer.evidence.push_back(std::move(item));
  }
}

Offer offer_of(const Prospect& prospect, std::span<const Holder> holders) {
  Offer offer = {.spread = 0.04};
  for (const Holder& holder : holders) add_cut(prospect, holder, offer);
  return offer;
}

// In a link that keeps all, what holds the runtime shows only once that is mended too.
Saving swept_without(const Prospect& prospect, Cut cut) {
  cut_weak_references(prospect, cut);
  cut.sweeps = is_seen_to_keep_unused(prospect.build.link().holds());
  return prospect.build.link().without(cut);
}

bool is_weak(const Prospect& prospect, const Use& use) {
  bool weak = false;
  prospect.build.link().holds().for_each(
      use.from, [&](const Hold& hold) { weak |= hold.to == use.to && hold.bond == Bond::Weak; });
  return weak;
}

// With the uses that are left once all of them are gone. The others are the runtime's own.
std::vector<Holder> holders_in(const Prospect& prospect, const Remedies& remedies,
                               const ExceptionUse& exceptions) {
  std::vector<Holder> holders;
  for (const Remedy* remedy : remedies.all) {
    if (remedy->step == "runtime" || remedy->step == "terminate") continue;
    if (remedy->step == "uncaught") {
      if (!exceptions.throws.empty()) holders.push_back({remedy, exceptions.throws});
      continue;
    }
    const std::vector<Index> dropped = prospect.symbols(remedy->drops);
    std::vector<Use> uses = prospect.uses_of(dropped);
    // What the user has defined already holds nothing.
    std::erase_if(uses, [&](const Use& use) {
      return !prospect.build.is_prebuilt(use.to) ||
             (recompiles(*remedy) && !prospect.is_own(use.from));
    });
    if (!uses.empty()) holders.push_back({remedy, std::move(uses)});
  }
  const Saving saving = swept_without(prospect, offer_of(prospect, holders).cut);
  for (Holder& holder : holders) {
    std::erase_if(holder.uses,
                  [&](const Use& use) { return saving.loses(use.from) || is_weak(prospect, use); });
  }
  std::erase_if(holders, [](const Holder& holder) { return holder.uses.empty(); });
  return holders;
}

// The model allows that a discarded section needs any member. But the user's objects come before
// the C++ library, so the map's record names them for whatever they need of it.
void trust_record(const Prospect& prospect, Index routine, Cut& cut) {
  const std::vector<Object>& objects = prospect.ledger.objects;
  const Index home = prospect.ledger.owners[routine].object;
  if (home == kNoIndex) return;
  const LinkModel& link = prospect.build.link();
  const Saving saving = link.without(cut);
  for (Index i = 0; i < objects.size(); ++i) {
    if (objects[i].archive == objects[home].archive && !objects[i].pulled_for.empty() &&
        saving.loses(link.holds().taken(i))) {
      cut.objects.push_back(i);
    }
  }
}

std::string summary_of(const Prospect& prospect, std::span<const Holder> holders) {
  std::vector<std::string> parts;
  for (const Holder& holder : holders) {
    const std::string places = prospect.places_of(holder.uses);
    parts.push_back(holders.size() == 1 ? fmt::format("{}, {}", holder.remedy->what, places)
                                        : fmt::format("{} ({})", holder.remedy->what, places));
  }
  return fmt::format("The exception runtime is linked for {}.", listed(parts, parts.size()));
}

// The runtime stays, but need not be able to name the type of an exception that ends the program.
Opening without_message(const Prospect& prospect, const Remedies& remedies,
                        std::span<const Use> reasons, std::string_view reason) {
  const Remedy* remedy = remedies.step("terminate");
  if (remedy == nullptr) return {};
  Holder holder = {remedy, prospect.uses_of(prospect.symbols(remedy->drops))};
  std::erase_if(holder.uses, [&](const Use& use) { return !prospect.build.is_prebuilt(use.to); });
  if (holder.uses.empty()) return {};
  Offer offer = offer_of(prospect, {&holder, 1});
  add_words(prospect, holder, offer);
  offer.summary = remedy->what;
  if (!reasons.empty()) {
    offer.summary += fmt::format(" The rest of the exception runtime stays for {} {}.", reason,
                                 prospect.places_of(reasons));
    offer.evidence = prospect.evidence_of(reasons, reason);
  }
  return {std::move(offer)};
}

}  // namespace

Opening offer_no_exception_runtime(const Prospect& prospect, const Remedies& remedies) {
  if (prospect.ledger.provenance.kind != BuildKind::Program) return {};
  const ExceptionUse exceptions = exception_use_in(prospect);
  if (exceptions.core.empty()) return {};
  if (!exceptions.catches.empty()) {
    return without_message(prospect, remedies, exceptions.catches, "a handler");
  }
  const std::vector<Holder> holders = holders_in(prospect, remedies, exceptions);
  Offer offer = offer_of(prospect, holders);
  const Saving saving = swept_without(prospect, offer.cut);
  if (!std::ranges::all_of(exceptions.core, [&](Index it) { return saving.loses(it); })) {
    // The user's calls of a library's functions that throw or clean up.
    std::vector<Index> library;
    for (const Use& use : prospect.uses_of(exceptions.core)) {
      if (!saving.loses(use.from) && !prospect.is_own(use.from)) library.push_back(use.from);
    }
    std::vector<Use> calls = prospect.own_uses_of(library);
    std::erase_if(calls, [&](const Use& use) {
      return saving.loses(use.from) || std::ranges::count(offer.cut.unused, use.to) > 0;
    });
    return without_message(prospect, remedies, calls, "the C++ library's own code, used");
  }
  for (const Holder& holder : holders) add_words(prospect, holder, offer);
  cut_weak_references(prospect, offer.cut);
  trust_record(prospect, exceptions.core[0], offer.cut);
  offer.summary = summary_of(prospect, holders);
  return {std::move(offer)};
}

}  // namespace sizediff

// unwind-tables: the user's code says how to unwind it, though nothing throws or catches.

#include <fmt/format.h>

#include <algorithm>

#include "base/prose.h"
#include "explain/diagnoses/recorded_flags.h"
#include "explain/savings/exceptions.h"
#include "explain/savings/kinds.h"

namespace sizediff {

Opening offer_no_unwind_tables(const Prospect& prospect, const Remedies& remedies) {
  const Ledger& ledger = prospect.ledger;
  const Survey& build = prospect.build;
  const Remedy* plain = remedies.step("c");
  if (plain == nullptr || !prospect.knows_own_code()) return {};
  if (!prospect.own_uses_of(prospect.symbols(*plain, "unwinders")).empty()) return {};

  const RecordedFlags recorded(build);
  std::vector<Index> functions;
  bool has_tables = false;
  // C++ has the entries for as long as it may throw, whatever the other flags say.
  bool may_throw = !build.is_named() && !prospect.symbols(*plain, "c++").empty();
  for (const Piece& piece : ledger.pieces) {
    if (piece.content != Content::Unwind || !prospect.is_own(piece.owner) ||
        ledger.size_in(piece, Measure::Load) == 0) {
      continue;
    }
    has_tables |= ledger.sections[piece.section].purpose == Purpose::ExceptionTables &&
                  ledger.provenance.processor != Processor::Arm;
    if (!build.is_function(piece.owner) ||
        (!functions.empty() && functions.back() == piece.owner)) {
      continue;
    }
    functions.push_back(piece.owner);
    if (may_throw) continue;
    // C has no entries on Arm unless it asks for them, and `main` does not show its language.
    const std::string_view command = recorded.of(piece.owner);
    const bool is_cxx = !command.empty() ? command.find("++") != command.npos
                                         : build.name(piece.owner).starts_with("_Z") ||
                                               ledger.provenance.processor == Processor::Arm;
    may_throw =
        is_cxx && last_flag(command, {"-fexceptions", "-fno-exceptions"}) != "-fno-exceptions";
  }
  if (functions.empty()) return {};
  const ExceptionUse exceptions = exception_use_in(prospect);
  if (!exceptions.throws.empty() || !exceptions.catches.empty()) return {};
  // A runtime that is linked in must be told from the user's code, and be seen at all.
  const std::vector<Index> routines = prospect.symbols(*plain, "personalities");
  if ((!exceptions.core.empty() && !ledger.provenance.detail.map) ||
      (has_tables && routines.empty())) {
    return {};
  }
  has_tables = has_tables || !prospect.own_uses_of(routines).empty();

  const Remedy* remedy = has_tables || may_throw ? remedies.step("c++") : plain;
  if (remedy == nullptr) return {};
  Offer offer = {.spread = has_tables ? 0.06 : 0.03, .evidence = build.largest(functions)};
  cut_unwinding(prospect, *remedy, offer);
  if (!exceptions.core.empty()) {
    Cut wider = offer.cut;
    cut_weak_references(prospect, wider);
    if (build.link().without(wider).loses(exceptions.core[0])) offer.cut = std::move(wider);
  }
  apply_words(*remedy, offer);
  offer.change.may_have_flags = may_throw && !has_tables;
  offer.summary =
      fmt::format("Unwind tables{} for {}, of which none throws or catches.",
                  has_tables ? " and cleanups" : "", counted(std::ssize(functions), "function"));
  return {std::move(offer)};
}

}  // namespace sizediff

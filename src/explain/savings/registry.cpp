// registry: a runtime's table of kernels has its default number of slots, for a few operators.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/prose.h"
#include "explain/savings/kinds.h"

namespace sizediff {

// Too few slots abort the program as it starts. So the new number goes by the functions that
// registration code points to, where those are more than the operators, and leaves room to spare.
Opening offer_smaller_registry(const Prospect& prospect, const Remedies& remedies) {
  const Remedy* remedy = remedies.step("slots");
  if (remedy == nullptr) return {};
  const Ledger& ledger = prospect.ledger;
  const std::int64_t slots = figure_in(*remedy, "slots");
  const Piece* table = nullptr;
  for (const Piece& piece : ledger.pieces) {
    if (piece.content == Content::Zero && slots > 0 && piece.size % slots == 0 &&
        matches_any(remedy->drops, prospect.build.name(piece.owner))) {
      table = &piece;
    }
  }
  if (table == nullptr || prospect.build.operators.empty()) return {};
  std::set<Index> kernels;
  for (const Reference& reference : ledger.references) {
    if (reference.kind == ReferenceKind::Use && prospect.build.is_function(reference.to_owner) &&
        ledger.labels[ledger.pieces[reference.from_piece].label].role == Role::Registration) {
      kernels.insert(reference.to_owner);
    }
  }
  const std::int64_t operators = std::ssize(prospect.build.operators);
  const std::int64_t used = std::max(operators, std::ssize(kernels));
  const std::int64_t enough = (used + figure_in(*remedy, "spare") + 15) / 16 * 16;
  if (enough * 2 > slots) return {};

  const std::int64_t bytes = table->size / slots * (slots - enough);
  Offer offer = {.trims = {trim_by(ledger, prospect.index_of(*table), static_cast<double>(bytes))},
                 .spread = 0,
                 .summary = fmt::format("The kernel registry has {} for {}.",
                                        counted(slots, "slot"), counted(operators, "operator")),
                 .evidence = {prospect.build.evidence(table->owner)}};
  offer.evidence[0].bytes = table->size;
  apply_words(*remedy, offer, std::vector{std::to_string(enough)});
  return {std::move(offer)};
}

}  // namespace sizediff

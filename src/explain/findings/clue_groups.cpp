#include "explain/findings/clue_groups.h"

#include "base/hash.h"
#include "explain/clue_wording.h"

namespace sizediff {
namespace {

struct Clued {
  const Ledger& ledger;
  const Owner& owner;
};

// A function that both builds have goes by its clue in the new one.
Clued clued(const Change& change) {
  const Index owner = change.symbol();
  const Index partner = change.side->diff.owner_partner[owner];
  if (change.side->is_new || partner == kNoIndex)
    return {change.ledger(), change.ledger().owners[owner]};
  return {change.side->other, change.side->other.owners[partner]};
}

}  // namespace

std::uint64_t item_key(const Change& change) {
  const auto [ledger, owner] = clued(change);
  if (owner.clue_kind == ClueKind::None) return symbol_key(change);
  return mix(static_cast<std::uint64_t>(owner.clue_kind), hash_text(ledger.texts[owner.clue]));
}

std::optional<Evidence> clue_item(const Share& share, Changes changes) {
  const auto [ledger, owner] = clued(*share.example);
  if (owner.clue_kind == ClueKind::None) return std::nullopt;
  const std::uint64_t key = item_key(*share.example);
  const std::vector<Share> functions = shares_of(changes, [&](const Change& change) {
    return item_key(change) == key ? std::optional(symbol_key(change)) : std::nullopt;
  });
  return Evidence{functions_by_clue(ledger, owner, std::ssize(functions)), "", share.bytes};
}

}  // namespace sizediff

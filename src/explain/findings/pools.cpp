#include "explain/findings/pools.h"

#include <algorithm>

#include "code/flow/outlined_code.h"
#include "read/map/object_table.h"

namespace sizediff {
namespace {

bool hides_link_time_code(const Ledger& ledger) {
  return std::ranges::any_of(ledger.objects, [](const Object& it) {
    return it.label == kLtoObject && it.symbols_listed != SymbolsListed::All;
  });
}

bool has_link_time_code(const Ledger& ledger) {
  return std::ranges::any_of(ledger.objects,
                             [](const Object& it) { return it.label == kLtoObject; });
}

// For each object, whether its map names symbols that the other build's map may not, or the
// reverse.
std::vector<bool> unevenly_named(const Side& side) {
  const Ledger& ledger = side.ledger;
  std::vector<bool> flags(ledger.objects.size());
  if (ledger.provenance.detail.symbol_table && ledger.provenance.detail.contents) return flags;
  const bool hidden_here = hides_link_time_code(ledger);
  const bool hidden_there = hides_link_time_code(side.other);
  const bool dissolved = hidden_there && !has_link_time_code(ledger);
  for (Index i = 0; i < flags.size(); ++i) {
    const Object& object = ledger.objects[i];
    const Index partner = side.diff.object_partner[i];
    if (object.label == kLtoObject) {
      flags[i] = hidden_here != hidden_there;
    } else if (partner == kNoIndex) {
      flags[i] = dissolved && !object.prebuilt;
    } else {
      flags[i] = object.symbols_listed != side.other.objects[partner].symbols_listed;
    }
  }
  return flags;
}

}  // namespace

std::vector<Pool> pools_of(const Side& side) {
  const Ledger& ledger = side.ledger;
  const std::vector<bool> uneven = unevenly_named(side);
  std::vector<Pool> pools(ledger.owners.size());
  for (Index i = 0; i < pools.size(); ++i) {
    const Owner& owner = ledger.owners[i];
    if (owner.kind == OwnerKind::Function && is_outlined_name(ledger.texts[owner.name])) {
      pools[i] = Pool::Outlined;
    } else if (owner.object != kNoIndex && uneven[owner.object] &&
               owner.kind != OwnerKind::String && side.diff.owner_partner[i] == kNoIndex) {
      // Any map would name a global of an object that both builds have.
      const bool is_told = owner.binding == Binding::Global &&
                           side.diff.object_partner[owner.object] != kNoIndex &&
                           ledger.objects[owner.object].label != kLtoObject;
      if (!is_told) pools[i] = Pool::NamedInOneMap;
    }
  }
  return pools;
}

std::string words_for(Pool pool) {
  return pool == Pool::Outlined ? "outlined code" : "what only one of the maps names";
}

}  // namespace sizediff

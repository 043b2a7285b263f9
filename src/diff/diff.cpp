#include "diff/diff.h"

#include <algorithm>

#include "base/hash.h"
#include "base/stage_timer.h"
#include "diff/matching.h"
#include "diff/nameless.h"
#include "diff/objects.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// A rename changes the fingerprint of every caller, so each round reaches one call further up.
constexpr int kMostRenameRounds = 8;

// For each object, a number that it shares with its partner.
std::vector<std::uint64_t> object_keys(const MatchSide& side) {
  std::vector<std::uint64_t> keys;
  for (Index i = 0; i < side.ledger.objects.size(); ++i) {
    const Index partner = side.result.object_partner[i];
    keys.push_back(side.is_old && partner != kNoIndex ? mix(0, partner)
                                                      : mix(side.is_old ? 1 : 0, i));
  }
  return keys;
}

// Linkers' maps differ in which symbols they name. An object that has the same size in the maps of
// two linkers is the same, however each divides it.
void join_whole_objects(Matching& matching) {
  const Provenance& before = matching.old_side().ledger.provenance;
  const Provenance& after = matching.new_side().ledger.provenance;
  if (before.detail.contents || after.detail.contents || before.linker == after.linker) return;
  const auto sized_keys = [](const MatchSide& side) {
    std::vector<std::uint64_t> keys = object_keys(side);
    for (Index i = 0; i < side.ledger.owners.size(); ++i) {
      const Index object = side.ledger.owners[i].object;
      if (object != kNoIndex) keys[object] += side.size_of(i);
    }
    return keys;
  };
  const std::vector<std::uint64_t> old_objects = sized_keys(matching.old_side());
  const std::vector<std::uint64_t> new_objects = sized_keys(matching.new_side());
  matching.join_all([&](const MatchSide& side, Index owner) -> OwnerKey {
    const Index object = side.ledger.owners[owner].object;
    if (object == kNoIndex) return std::nullopt;
    return (side.is_old ? old_objects : new_objects)[object];
  });
}

void join_by_name(Matching& matching) {
  const std::vector<std::uint64_t> old_objects = object_keys(matching.old_side());
  const std::vector<std::uint64_t> new_objects = object_keys(matching.new_side());
  matching.join_all([&](const MatchSide& side, Index index) -> OwnerKey {
    const Owner& owner = side.ledger.owners[index];
    if (is_nameless(owner)) return std::nullopt;
    const auto& objects = side.is_old ? old_objects : new_objects;
    return mix(owner.key, owner.object == kNoIndex ? 0 : objects[owner.object]);
  });
  // The linker keeps an inline function or a string from whichever object has it first.
  matching.join_all([](const MatchSide& side, Index index) -> OwnerKey {
    const Owner& owner = side.ledger.owners[index];
    if (owner.name == Text::Empty || owner.kind == OwnerKind::Leftover) return std::nullopt;
    return owner.key;
  });
}

bool has_open_name(const MatchSide& side, bool (*is_such)(std::string_view)) {
  return std::any_of(side.open.begin(), side.open.end(), [&](Index index) {
    const Owner& owner = side.ledger.owners[index];
    return is_symbol(owner) && is_such(side.ledger.texts[owner.name]);
  });
}

// Some linkers' maps give names demangled, each linker in its own spelling.
void join_by_demangled_name(Matching& matching) {
  const auto is_demangled = [](std::string_view name) {
    return name.find('(') != std::string_view::npos || name.find("::") != std::string_view::npos;
  };
  if (!has_open_name(matching.old_side(), is_demangled) &&
      !has_open_name(matching.new_side(), is_demangled)) {
    return;
  }
  const auto spelt = [](std::string (*spell)(std::string_view), bool with_size) {
    return [=](const MatchSide& side, Index index) -> OwnerKey {
      const Owner& owner = side.ledger.owners[index];
      if (!is_symbol(owner)) return std::nullopt;
      return mix(name_key(spell(side.ledger.texts[owner.name])),
                 with_size ? side.size_of(index) : 0);
    };
  };
  matching.join_all(spelt(demangled, false));
  matching.join_pairs(spelt(template_of, true));
}

// A new operator is new even if its code is that of one which has gone.
bool may_be_renamed(const MatchSide& side, Index owner) {
  const OwnerKind kind = side.ledger.owners[owner].kind;
  const Index label = side.label_of(owner);
  return kind <= OwnerKind::Constant && label != kNoIndex && !side.lone_operator[label];
}

OwnerKey content_key(const MatchSide& side, Index owner) {
  const std::uint64_t fingerprint = side.ledger.owners[owner].fingerprint;
  if (fingerprint == 0 || !may_be_renamed(side, owner)) return std::nullopt;
  return fingerprint;
}

void join_by_content(Matching& matching) {
  matching.join_pairs([](const MatchSide& side, Index owner) -> OwnerKey {
    const OwnerKey key = content_key(side, owner);
    return key ? OwnerKey(mix(*key, side.label_key(owner))) : key;
  });
  matching.join_pairs(content_key);
}

// Takes the owners of the same size that refer to the same things, one of which was renamed.
void join_renamed_callers(Matching& matching) {
  const auto shape = [&](const MatchSide& side, Index owner) -> OwnerKey {
    if (side.ledger.owners[owner].name == Text::Empty || !may_be_renamed(side, owner)) {
      return std::nullopt;
    }
    const MatchSide& other = side.is_old ? matching.new_side() : matching.old_side();
    std::uint64_t targets = 0;
    bool any_renamed = false;
    for (const Reference& reference : side.references_of(owner)) {
      const Index target = reference.to_owner;
      if (target == owner || is_nameless(side.ledger.owners[target])) continue;
      const Index partner = side.result.owner_partner[target];
      if (partner == kNoIndex) return std::nullopt;
      any_renamed =
          any_renamed || side.ledger.owners[target].key != other.ledger.owners[partner].key;
      targets += mix(side.family[target], reference.count);
    }
    return any_renamed ? OwnerKey(mix(targets, side.size_of(owner))) : std::nullopt;
  };
  for (int round = 0; round < kMostRenameRounds && matching.join_pairs(shape); ++round) {
  }
}

}  // namespace

Diff match_builds(const Ledger& old_build, const Ledger& new_build) {
  const StageTimer timer("match");
  Diff diff;
  pair_objects(old_build, new_build, diff);
  Matching matching(old_build, new_build, diff);
  join_whole_objects(matching);
  join_by_name(matching);
  join_by_demangled_name(matching);
  join_by_content(matching);
  join_renamed_callers(matching);
  join_nameless(matching);
  matching.finish();
  return diff;
}

}  // namespace sizediff

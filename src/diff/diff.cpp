#include "diff/diff.h"

#include "base/hash.h"
#include "base/stage_timer.h"
#include "diff/gpu_kernels.h"
#include "diff/matching.h"
#include "diff/nameless.h"
#include "diff/names.h"
#include "diff/objects.h"

namespace sizediff {
namespace {

// A rename changes the fingerprint of every caller, so each round reaches one call further up.
constexpr int kMostRenameRounds = 8;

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
  join_reparameterised_kernels(matching);
  join_by_content(matching);
  join_renamed_callers(matching);
  join_nameless(matching);
  matching.finish();
  return diff;
}

}  // namespace sizediff

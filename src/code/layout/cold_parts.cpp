#include "code/layout/cold_parts.h"

#include <utility>

#include "base/hash.h"
#include "base/hash_index.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

// For each entity, itself or the function whose cold part it is.
std::vector<Index> find_hot_parts(const Layout& layout) {
  const std::vector<Entity>& entities = layout.entities;
  struct ColdPart {
    std::string_view hot_name;
    Index entity;
    Index next_of_name;
    int best_score;
  };
  std::vector<ColdPart> cold;
  HashIndex by_name;
  std::vector<Index> whole(entities.size());
  for (Index i = 0; i < entities.size(); ++i) {
    whole[i] = i;
    if (entities[i].kind != OwnerKind::Function) continue;
    const std::string_view name = hot_part_of(entities[i].name);
    if (name.empty()) continue;
    const auto fresh = static_cast<Index>(cold.size());
    cold.push_back({name, i, kNoIndex, -1});
    const Index head = by_name.find_or_add(hash_text(name), fresh,
                                           [&](Index c) { return cold[c].hot_name == name; });
    if (head != fresh) cold[fresh].next_of_name = std::exchange(cold[head].next_of_name, fresh);
  }
  if (cold.empty()) return whole;

  // Static functions of several files can have one name; each file's cold part is its own
  // function's.
  const auto offer = [&](Index hot, std::string_view name) {
    const Entity& function = entities[hot];
    Index c = by_name.find(hash_text(name), [&](Index k) { return cold[k].hot_name == name; });
    if (c == kNoIndex || function.kind != OwnerKind::Function ||
        !hot_part_of(function.name).empty()) {
      return;
    }
    for (; c != kNoIndex; c = cold[c].next_of_name) {
      const Entity& part = entities[cold[c].entity];
      const bool same_file = part.source != Text::Empty && part.source == function.source;
      const int score = same_file ? 2 : function.local ? 0 : 1;
      if (part.object != function.object || score <= cold[c].best_score) continue;
      cold[c].best_score = score;
      whole[cold[c].entity] = hot;
    }
  };
  for (Index i = 0; i < entities.size(); ++i) offer(i, entities[i].name);
  for (const EntityAlias& alias : layout.aliases) offer(alias.entity, alias.name);
  return whole;
}

}  // namespace

void join_cold_parts(Layout& layout, std::vector<Extent>& extents) {
  const std::vector<Index> whole = find_hot_parts(layout);
  std::vector<Index> renumbered(whole.size());
  Index kept = 0;
  for (Index i = 0; i < whole.size(); ++i) {
    if (whole[i] != i) continue;
    layout.entities[kept] = layout.entities[i];
    renumbered[i] = kept++;
  }
  layout.entities.resize(kept);
  for (Extent& extent : extents) extent.entity = renumbered[whole[extent.entity]];
  std::erase_if(layout.aliases,
                [&](const EntityAlias& alias) { return whole[alias.entity] != alias.entity; });
  for (EntityAlias& alias : layout.aliases) alias.entity = renumbered[alias.entity];
}

}  // namespace sizediff

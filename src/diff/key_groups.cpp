#include "diff/key_groups.h"

#include "base/buckets.h"
#include "base/hash_index.h"

namespace sizediff {
namespace {

Buckets by_group(const Keyed& keyed, const std::vector<Index>& groups, std::size_t group_count) {
  return {groups.size(), group_count, [&](Index i) { return groups[i]; },
          [&](Index i) { return keyed.items[i]; }};
}

}  // namespace

void for_each_common_key(const Keyed& before, const Keyed& after,
                         const std::function<void(Members, Members)>& visit) {
  if (before.items.empty() || after.items.empty()) return;
  HashIndex index(before.keys.size());
  std::vector<std::uint64_t> keys;
  std::vector<Index> old_groups;
  old_groups.reserve(before.keys.size());
  for (const std::uint64_t key : before.keys) {
    const auto fresh = static_cast<Index>(keys.size());
    old_groups.push_back(index.find_or_add(key, fresh, [&](Index i) { return keys[i] == key; }));
    if (old_groups.back() == fresh) keys.push_back(key);
  }

  // Two builds keep mostly the same order, so trying the next group first spares most look-ups.
  std::vector<Index> new_groups;
  new_groups.reserve(after.keys.size());
  Index next = 0;
  for (const std::uint64_t key : after.keys) {
    const auto is_it = [&](Index i) { return i < keys.size() && keys[i] == key; };
    new_groups.push_back(is_it(next) ? next : index.find(key, is_it));
    if (new_groups.back() != kNoIndex) next = new_groups.back() + 1;
  }

  Buckets olds = by_group(before, old_groups, keys.size());
  Buckets news = by_group(after, new_groups, keys.size());
  for (std::size_t group = 0; group < keys.size(); ++group) {
    if (!news[group].empty()) visit(olds[group], news[group]);
  }
}

}  // namespace sizediff

#include "diff/key_groups.h"

#include "base/hash_index.h"

namespace sizediff {
namespace {

// Items sorted by the number of their group.
class Buckets {
 public:
  Buckets(const std::vector<Index>& items, const std::vector<Index>& groups, std::size_t count)
      : starts_(count + 2) {
    for (const Index group : groups) {
      if (group != kNoIndex) ++starts_[group + 2];
    }
    for (std::size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    members_.resize(starts_.back());
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (groups[i] != kNoIndex) members_[starts_[groups[i] + 1]++] = items[i];
    }
  }

  Members operator[](std::size_t group) const {
    return Members(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> members_;
};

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

  const Buckets olds(before.items, old_groups, keys.size());
  const Buckets news(after.items, new_groups, keys.size());
  for (std::size_t group = 0; group < keys.size(); ++group) {
    if (!news[group].empty()) visit(olds[group], news[group]);
  }
}

}  // namespace sizediff

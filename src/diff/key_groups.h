// The one step that all matching is made of: finding what has the same key in both builds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

// Things of one build, each with a key.
struct Keyed {
  std::vector<Index> items;
  std::vector<std::uint64_t> keys;

  void add(Index item, std::uint64_t key) {
    items.push_back(item);
    keys.push_back(key);
  }
};

using Members = std::span<const Index>;

// Calls `visit(old items, new items)` for each key that both have. Keys and items come in the order
// in which they were added.
void for_each_common_key(const Keyed& before, const Keyed& after,
                         const std::function<void(Members, Members)>& visit);

// The first with the first, the second with the second, until either runs out.
template <typename Visit>
void zip(Members olds, Members news, const Visit& visit) {
  for (std::size_t i = 0; i < std::min(olds.size(), news.size()); ++i) visit(olds[i], news[i]);
}

}  // namespace sizediff

// Items by the number of their group, in two flat arrays: a counting sort.
#pragma once

#include <cstddef>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

class Buckets {
 public:
  // For each `i` below `count`, puts `item_of(i)` into the group `group_of(i)`, or into none for
  // kNoIndex. The items of a group keep their order.
  template <typename GroupOf, typename ItemOf = std::identity>
  Buckets(std::size_t count, std::size_t group_count, const GroupOf& group_of,
          const ItemOf& item_of = {})
      : starts_(group_count + 2) {
    for (Index i = 0; i < count; ++i) {
      if (const Index group = group_of(i); group != kNoIndex) ++starts_[group + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for (Index i = 0; i < count; ++i) {
      if (const Index group = group_of(i); group != kNoIndex) {
        items_[starts_[group + 1]++] = item_of(i);
      }
    }
  }

  std::span<Index> operator[](std::size_t group) {
    return {items_.data() + starts_[group], items_.data() + starts_[group + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> items_;
};

}  // namespace sizediff

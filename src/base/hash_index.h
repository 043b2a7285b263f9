// A flat hash table from a 64-bit hash to a position in some other table. Large builds have
// millions of keys, where a node per entry would dominate both time and memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/vocabulary.h"

namespace sizediff {

class HashIndex {
 public:
  explicit HashIndex(std::size_t expected = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(16, expected + expected / 2))) {}

  // The entry with this hash that `is_it(index)` accepts, or kNoIndex. The table keeps only half of
  // each hash, so `is_it` must compare the keys.
  template <typename IsIt>
  Index find(std::uint64_t hash, const IsIt& is_it) const {
    return slots_[locate(tag_of(hash), is_it)].index;
  }

  // As find, but enters and returns `fresh` where there is no such entry.
  template <typename IsIt>
  Index find_or_add(std::uint64_t hash, Index fresh, const IsIt& is_it) {
    const std::uint32_t tag = tag_of(hash);
    Slot& slot = slots_[locate(tag, is_it)];
    if (slot.index != kNoIndex) return slot.index;
    slot = {tag, fresh};
    if (++count_ * 4 > slots_.size() * 3) grow();
    return fresh;
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    Index index = kNoIndex;
  };

  static std::uint32_t tag_of(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15ULL >> 32);
  }

  template <typename IsIt>
  std::size_t locate(std::uint32_t tag, const IsIt& is_it) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = tag & mask;
    while (slots_[at].index != kNoIndex && !(slots_[at].tag == tag && is_it(slots_[at].index))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    for (const Slot& slot : old) {
      if (slot.index != kNoIndex) slots_[locate(slot.tag, [](Index) { return false; })] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace sizediff

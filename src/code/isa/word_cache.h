// Lowered instructions of up to 32 bits, by their bits. Capstone takes some microseconds over an
// instruction, and programs repeat few.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/hash_index.h"
#include "code/isa/instruction.h"

namespace sizediff {

class WordCache {
 public:
  // `lower(instruction)` fills in a fresh instruction and says whether it could; it is called once
  // for each `word`.
  template <typename Lower>
  bool fetch(std::uint32_t word, Instruction& out, const Lower& lower) {
    if (entries_.size() == kMostEntries) *this = {};
    const auto fresh = static_cast<Index>(entries_.size());
    const Index index =
        index_.find_or_add(word, fresh, [&](Index other) { return entries_[other].word == word; });
    if (index == fresh) {
      Entry& entry = entries_.emplace_back();
      entry.word = word;
      entry.known = lower(entry.instruction);
    }
    out = entries_[index].instruction;
    return entries_[index].known;
  }

 private:
  // 8 MB.
  static constexpr std::size_t kMostEntries = 1 << 16;

  struct Entry {
    std::uint32_t word = 0;
    bool known = false;
    Instruction instruction;
  };

  HashIndex index_;
  std::vector<Entry> entries_;
};

}  // namespace sizediff

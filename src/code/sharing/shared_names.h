// What the rules have made of the names that were read so far. Two builds have most names in
// common, and to demangle one takes a hundred times as long as to look it up.
#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "base/hash_index.h"
#include "code/sharing/turns.h"
#include "rules/rulebook.h"

namespace sizediff {

// For builds that are read with the same rules. Safe to use from several threads.
class SharedNames {
 public:
  // As Rulebook::read_name.
  NameFacts read(const Rulebook& rulebook, std::string_view name, std::string_view member);

  Turns turns;

 private:
  struct Shard {
    std::mutex lock;
    HashIndex index;
    // A name's hash, and the position of its facts.
    std::vector<std::pair<std::uint64_t, Index>> names;
    std::vector<NameFacts> facts{1};
  };

  std::array<Shard, 64> shards_;
};

}  // namespace sizediff

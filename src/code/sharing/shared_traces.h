// The recipes of the functions that have been traced so far. Most of a build's code is in the build
// that it is compared with too, and templates repeat much of it within one.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "code/sharing/recipe.h"
#include "code/sharing/turns.h"

namespace sizediff {

// For builds that are read with the same rules. Safe to use from several threads. A shared trace is
// the one that tracing would give, so no result depends on which function came first.
class SharedTraces {
 public:
  // `key` stands for the sizes of a function's parts, and for all else that a copy has too.
  void add(std::uint64_t key, const Probe& probe, const Recipe* recipe);
  // Those that may fit, the latest first.
  void find(std::uint64_t key, const Probe::Words& words, std::vector<const Recipe*>& found);

  // By then two builds that are traced side by side have each left what the other needs.
  bool is_full() const { return recipe_bytes_ > kMostRecipeBytes; }

  // For one thread's recipes.
  std::pmr::memory_resource& new_recipe_arena();
  // For one thread's traces, which those of other builds then point into.
  TraceArena new_trace_arena();
  std::vector<TraceArena> trace_arenas();

  Turns turns;

 private:
  // About what one libtorch leaves.
  static constexpr std::size_t kMostRecipeBytes = 80 << 20;

  struct Candidate {
    Probe probe;
    const Recipe* recipe;
  };
  struct Shard {
    std::mutex lock;
    std::unordered_map<std::uint64_t, std::vector<Candidate>> candidates;
  };

  Shard& shard_of(std::uint64_t key) { return shards_[key % shards_.size()]; }

  std::array<Shard, 64> shards_;
  std::mutex arenas_lock_;
  std::vector<TraceArena> recipe_arenas_;
  std::vector<TraceArena> trace_arenas_;
  std::atomic<std::size_t> recipe_bytes_ = 0;
};

}  // namespace sizediff

// The shortest chains of references that lead from the roots of a link to its owners.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/link/holds.h"

namespace sizediff {

// What reports call a kind of root.
std::string_view name_of(Root root);

// The entry point first, then initialisers, handlers and the rest.
std::vector<Index> roots_of(const Holds& holds);

// Whether a hold is one owner's use of another.
constexpr bool is_use(const Hold& hold) { return hold.bond <= Bond::Tie; }

// The shortest way from any of `starts` to each owner that does not lead on from `avoided`. Of
// equal ways, the earlier start's wins. A way goes to a neighbour in an input section only where no
// use leads there.
class ShortestChains {
 public:
  ShortestChains(const Holds& holds, std::span<const Index> starts, Index avoided = kNoIndex);

  bool reaches(Index owner) const { return previous_[owner] != kNoIndex; }
  // Whether a chain of uses alone does.
  bool is_used(Index owner) const { return is_used_[owner]; }
  // The owner before it in its chain; a start's is itself.
  Index previous(Index owner) const { return previous_[owner]; }
  // Every owner that is reached, the nearest first.
  const std::vector<Index>& reached() const { return reached_; }
  // From a start to `owner`, both included; empty where there is no way.
  std::vector<Index> chain_to(Index owner) const;

 private:
  std::vector<Index> previous_;
  std::vector<Index> reached_;
  std::vector<bool> is_used_;
};

// "main -> printf -> _vfprintf_r", with long names shortened.
std::string chain_text(const Ledger& ledger, std::span<const Index> chain);

}  // namespace sizediff

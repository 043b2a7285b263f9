#include "explain/link/chains.h"

#include <algorithm>
#include <array>
#include <utility>

#include "explain/clue_wording.h"
#include "explain/link/map_record.h"
#include "names/demangle.h"

namespace sizediff {

std::string_view name_of(Root root) {
  constexpr std::array<std::string_view, 8> kNames = {"no known root",
                                                      "entry point",
                                                      "initialiser",
                                                      "exported symbol",
                                                      "interrupt handler",
                                                      "vector table",
                                                      "initialiser or interrupt handler",
                                                      "command line or linker script"};
  return kNames[static_cast<std::size_t>(root)];
}

std::vector<Index> roots_of(const Holds& holds) {
  std::vector<Index> roots;
  for (Index owner = 0; holds.is_owner(owner); ++owner) {
    if (holds.traits(owner).root != Root::None) roots.push_back(owner);
  }
  const auto rank = [&](Index owner) {
    const Root root = holds.traits(owner).root;
    return std::pair(root == Root::Exported || root == Root::Forced, root);
  };
  std::stable_sort(roots.begin(), roots.end(), [&](Index a, Index b) { return rank(a) < rank(b); });
  return roots;
}

ShortestChains::ShortestChains(const Holds& holds, std::span<const Index> starts, Index avoided)
    : previous_(holds.start(), kNoIndex), is_used_(holds.start()) {
  std::size_t widened = 0;
  const auto reach = [&](Index owner, Index from) {
    if (reaches(owner)) return;
    previous_[owner] = from;
    is_used_[owner] = widened == 0;
    reached_.push_back(owner);
  };
  for (const Index start : starts) reach(start, start);
  for (std::size_t next = 0; widened < reached_.size();) {
    if (next < reached_.size()) {
      holds.for_each(reached_[next++], [&](const Hold& hold) {
        if (is_use(hold) && hold.from != avoided) reach(hold.to, hold.from);
      });
      continue;
    }
    const Index owner = reached_[widened++];
    if (!holds.traits(owner).shares_section || owner == avoided) continue;
    const Index section = holds.section(holds.ledger().owners[owner].input_section);
    if (std::exchange(previous_[section], owner) != kNoIndex) continue;
    holds.for_each(section, [&](const Hold& hold) { reach(hold.to, owner); });
  }
}

std::vector<Index> ShortestChains::chain_to(Index owner) const {
  if (!reaches(owner)) return {};
  std::vector<Index> chain = {owner};
  while (previous_[chain.back()] != chain.back()) chain.push_back(previous_[chain.back()]);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

std::string chain_text(const Ledger& ledger, std::span<const Index> chain) {
  constexpr std::size_t kWidestName = 60;
  std::string text;
  for (const Index owner : chain) {
    if (!text.empty()) text += " -> ";
    const Owner& it = ledger.owners[owner];
    text += it.clue_kind != ClueKind::None ? functions_by_clue(ledger, it)
                                           : shortened(linked_name(ledger, owner), kWidestName);
  }
  return text;
}

}  // namespace sizediff

#include "diff/nameless.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/hash.h"

namespace sizediff {
namespace {

// In a longer run of changed functions, size alone would pair them at random.
constexpr std::size_t kLongestRunToPair = 8;

std::uint64_t operator_of(const MatchSide& side, Index owner) {
  const Index label = side.label_of(owner);
  const Text op = label == kNoIndex ? Text::Empty : side.labels[label].op;
  return side.labels_compare && is_name(op) ? static_cast<Index>(op) : 0;
}

// A function that has changed still prints the same messages and calls the same imports.
OwnerKey named_targets(const MatchSide& side, Index owner) {
  if (!is_nameless(side.ledger.owners[owner])) return std::nullopt;
  std::vector<std::uint64_t> keys;
  for (const Reference& reference : side.references_of(owner)) {
    const Owner& target = side.ledger.owners[reference.to_owner];
    if (target.name != Text::Empty) keys.push_back(target.key);
  }
  if (keys.empty()) return std::nullopt;
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return std::accumulate(keys.begin(), keys.end(), operator_of(side, owner), mix);
}

// A fingerprint takes in the bytes of nameless callees, so a function that has not changed loses
// its own when one of those does. It still has its size, and refers to the same owners as often.
OwnerKey size_and_targets(const MatchSide& side, Index owner) {
  const std::span<const Reference> references = side.references_of(owner);
  if (!is_nameless(side.ledger.owners[owner]) || references.empty()) return std::nullopt;
  std::uint64_t targets = 0;
  for (const Reference& reference : references) {
    targets += mix(side.family[reference.to_owner], reference.count);
  }
  return mix(mix(targets, side.size_of(owner)), operator_of(side, owner));
}

OwnerKey clue_of(const MatchSide& side, Index index) {
  const Owner& owner = side.ledger.owners[index];
  if (owner.clue_kind != ClueKind::Class && owner.clue_kind != ClueKind::SourceFile)
    return std::nullopt;
  return mix(hash_text(side.ledger.texts[owner.clue]), operator_of(side, index));
}

// For each owner, the families of the nearest joined ones before and after it.
struct Neighbours {
  explicit Neighbours(const MatchSide& side)
      : before(side.family.size(), kNoIndex), after(side.family.size(), kNoIndex) {
    std::vector<std::pair<Address, Index>> order;
    for (Index i = 0; i < side.family.size(); ++i) {
      const Owner& owner = side.ledger.owners[i];
      if (owner.kind <= OwnerKind::Constant) order.emplace_back(owner.address, i);
    }
    if (!std::is_sorted(order.begin(), order.end())) std::sort(order.begin(), order.end());
    const auto sweep = [&](auto first, const auto& last, std::vector<Index>& nearest) {
      for (Index family = kNoIndex; first != last; ++first) {
        nearest[first->second] = family;
        if (side.family[first->second] != kNoIndex) family = side.family[first->second];
      }
    };
    sweep(order.begin(), order.end(), before);
    sweep(order.rbegin(), order.rend(), after);
  }

  std::vector<Index> before;
  std::vector<Index> after;
};

// Those closest in size first; what is left over was added or removed.
void join_by_size(Matching& matching, Members olds, Members news) {
  std::vector<std::tuple<std::uint64_t, Index, Index>> pairs;
  for (const Index a : olds) {
    for (const Index b : news) {
      const std::uint64_t before = matching.old_side().size_of(a);
      const std::uint64_t after = matching.new_side().size_of(b);
      pairs.emplace_back(std::max(before, after) - std::min(before, after), a, b);
    }
  }
  std::sort(pairs.begin(), pairs.end());
  for (const auto& [distance, a, b] : pairs) {
    if (matching.old_side().family[a] == kNoIndex && matching.new_side().family[b] == kNoIndex) {
      matching.join({&a, 1}, {&b, 1});
    }
  }
}

void join_run(Matching& matching, Members olds, Members news) {
  if (olds.size() == news.size()) {
    zip(olds, news, [&](Index a, Index b) { matching.join({&a, 1}, {&b, 1}); });
  } else if (std::min(olds.size(), news.size()) <= kLongestRunToPair) {
    join_by_size(matching, olds, news);
  } else {
    matching.join(olds, news);
  }
}

bool has_nameless(const MatchSide& side) {
  return std::any_of(side.open.begin(), side.open.end(),
                     [&](Index owner) { return is_nameless(side.ledger.owners[owner]); });
}

}  // namespace

bool is_nameless(const Owner& owner) {
  return owner.name == Text::Empty &&
         (owner.kind == OwnerKind::Function || owner.kind == OwnerKind::Variable ||
          owner.kind == OwnerKind::Constant);
}

void join_nameless(Matching& matching) {
  if (!has_nameless(matching.old_side()) || !has_nameless(matching.new_side())) return;
  matching.join_unique(size_and_targets);
  matching.join_unique(named_targets);

  const Neighbours olds(matching.old_side());
  const Neighbours news(matching.new_side());
  for (const auto direction : {&Neighbours::before, &Neighbours::after}) {
    const auto place = [&](const MatchSide& side, Index index) -> OwnerKey {
      const Owner& owner = side.ledger.owners[index];
      if (!is_nameless(owner)) return std::nullopt;
      const Neighbours& neighbours = side.is_old ? olds : news;
      return mix(mix(static_cast<std::uint64_t>(owner.kind), operator_of(side, index)),
                 (neighbours.*direction)[index]);
    };
    matching.round(place,
                   [&](Members before, Members after) { join_run(matching, before, after); });
  }
  // Code that was rewritten or compiled anew is still that of its class or file. Which function
  // became which is not known, and neither side's are new or gone.
  matching.join_all(clue_of);
}

}  // namespace sizediff

// The changed pieces of one finding, and ways to add them up for its sentence.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/hash_index.h"
#include "explain/explanation.h"
#include "explain/findings/side.h"
#include "explain/ledger_lookup.h"
#include "explain/wording.h"

namespace sizediff {

struct Change {
  const Side* side = nullptr;
  Index index = 0;
  // Its part in the delta: below zero for the old build's.
  std::int64_t bytes = 0;
  // For a move, which is a change of the new build's: the old build's piece.
  Index moved_from = kNoIndex;

  const Ledger& ledger() const { return side->ledger; }
  const Piece& piece() const { return ledger().pieces[index]; }
  const Owner& owner() const { return ledger().owners[piece().owner]; }
  const Label& label() const { return ledger().labels[piece().label]; }
  std::string_view op() const { return ledger().texts[label().op]; }
  Index symbol() const { return listed_under(ledger(), piece()); }
};

using Changes = std::span<const Change>;

// The changes that have something in common, with one of them to stand for all.
struct Share {
  const Change* example = nullptr;
  std::int64_t bytes = 0;
  std::int64_t count = 0;
};

// Adds up the changes with the same `key_of(change)`, leaving out those for which it is nothing.
// The largest comes first, whatever its sign, and those that cancel out are dropped.
template <typename KeyOf>
std::vector<Share> shares_of(Changes changes, const KeyOf& key_of) {
  HashIndex index;
  std::vector<std::uint64_t> keys;
  std::vector<Share> shares;
  for (const Change& change : changes) {
    const std::optional<std::uint64_t> key = key_of(change);
    if (!key) continue;
    const auto fresh = static_cast<Index>(keys.size());
    const Index found = index.find_or_add(*key, fresh, [&](Index i) { return keys[i] == *key; });
    if (found == fresh) {
      keys.push_back(*key);
      shares.push_back({&change});
    }
    shares[found].bytes += change.bytes;
    ++shares[found].count;
  }
  std::erase_if(shares, [](const Share& share) { return share.bytes == 0; });
  std::stable_sort(shares.begin(), shares.end(), [](const Share& a, const Share& b) {
    return std::abs(a.bytes) > std::abs(b.bytes);
  });
  return shares;
}

// Whether `bytes` go the way of `delta`, and are more than half of it.
inline bool is_most_of(std::int64_t delta, std::int64_t bytes) {
  return (delta > 0 ? bytes : -bytes) * 2 > std::abs(delta);
}

// Keys for shares_of, which are the same in both builds.
std::uint64_t symbol_key(const Change& change);
std::optional<std::uint64_t> operator_key(const Change& change);

Evidence symbol_evidence(const Share& share);
Evidence operator_evidence(const Share& share);

template <typename EvidenceOf>
std::vector<Evidence> evidence_for(std::span<const Share> shares, const EvidenceOf& evidence_of) {
  std::vector<Evidence> evidence;
  for (const Share& share : shares.first(std::min(shares.size(), kMostEvidence))) {
    evidence.push_back(evidence_of(share));
  }
  return evidence;
}

}  // namespace sizediff

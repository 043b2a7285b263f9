#include "diff/matching.h"

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "diff/pieces.h"
#include "diff/proven_operators.h"
#include "ledger/dimension.h"
#include "ledger/snapshot.h"

namespace sizediff {
namespace {

void prepare(MatchSide& side, TextPool& common) {
  const Ledger& ledger = side.ledger;
  for (const Label& label : ledger.labels) {
    side.labels.push_back({common.intern(ledger.texts[label.op]),
                           common.intern(ledger.texts[label.dtype]),
                           common.intern(instantiation_label(ledger, label)), label.role});
  }
  side.first_piece.resize(ledger.owners.size() + 1);
  for (const Piece& piece : ledger.pieces) ++side.first_piece[piece.owner + 1];
  std::partial_sum(side.first_piece.begin(), side.first_piece.end(), side.first_piece.begin());
  side.family.assign(ledger.owners.size(), kNoIndex);
  side.open.resize(ledger.owners.size());
  std::iota(side.open.begin(), side.open.end(), 0);
  side.result.owner_partner.assign(ledger.owners.size(), kNoIndex);
  side.result.match.assign(ledger.pieces.size(), kNoIndex);
}

void find_lone_operators(MatchSide& side, const MatchSide& other, std::size_t text_count) {
  std::vector<bool> other_has(text_count);
  for (const CommonLabel& label : other.labels) other_has[static_cast<Index>(label.op)] = true;
  const std::vector<bool> would_show = operators_that_would_show(side.ledger, other.ledger);
  for (std::size_t i = 0; i < side.labels.size(); ++i) {
    const Text op = side.labels[i].op;
    side.lone_operator.push_back(is_name(op) && !other_has[static_cast<Index>(op)] &&
                                 would_show[static_cast<Index>(side.ledger.labels[i].op)]);
  }
}

}  // namespace

std::span<const Reference> MatchSide::references_of(Index owner) const {
  const auto start_of = [&](Index piece) {
    return std::partition_point(ledger.references.begin(), ledger.references.end(),
                                [&](const Reference& it) { return it.from_piece < piece; });
  };
  const auto first = start_of(first_piece[owner]);
  return {first, std::find_if(first, ledger.references.end(), [&](const Reference& it) {
            return it.from_piece >= first_piece[owner + 1];
          })};
}

std::uint64_t MatchSide::size_of(Index owner) const {
  std::uint64_t size = 0;
  for (const Piece& piece : pieces_of(owner)) {
    // The length of a name, and the padding that an address calls for, are not the owner's doing.
    if (piece.content != Content::Metadata && piece.content != Content::Padding) size += piece.size;
  }
  return size;
}

Index MatchSide::label_of(Index owner) const {
  const std::span<const Piece> pieces = pieces_of(owner);
  return pieces.empty() ? kNoIndex : pieces[0].label;
}

std::uint64_t MatchSide::label_key(Index owner) const {
  if (label_of(owner) == kNoIndex) return 0;
  const CommonLabel& label = labels[label_of(owner)];
  return mix(static_cast<Index>(label.op), static_cast<Index>(label.instantiation));
}

Matching::Matching(const Ledger& old_build, const Ledger& new_build, Diff& diff)
    : diff_(diff), sides_{{{old_build, diff.old_side, true}, {new_build, diff.new_side}}} {
  TextPool common;
  for (MatchSide& side : sides_) {
    side.labels_compare = labelled_alike(old_build, new_build);
    prepare(side, common);
  }
  find_lone_operators(sides_[0], sides_[1], common.size());
  find_lone_operators(sides_[1], sides_[0], common.size());
}

void Matching::join(Members olds, Members news) {
  for (const Index owner : olds) sides_[0].family[owner] = family_count_;
  for (const Index owner : news) sides_[1].family[owner] = family_count_;
  ++family_count_;
  choose_partners(olds, news);
  match_pieces(sides_[0], olds, sides_[1], news, diff_.match_count);
}

// Lambdas are numbered by their position, so among several owners of one name the labels and the
// bytes say more than the spelling does.
void Matching::choose_partners(Members olds, Members news) {
  const auto pair = [&](Index a, Index b) {
    diff_.old_side.owner_partner[a] = b;
    diff_.new_side.owner_partner[b] = a;
  };
  if (olds.size() == 1 && news.size() == 1) return pair(olds[0], news[0]);

  const auto pair_by = [&](const auto& key_of) {
    const auto unpaired = [&](const MatchSide& side, Members owners) {
      std::vector<std::pair<std::uint64_t, Index>> keyed;
      for (const Index owner : owners) {
        if (side.result.owner_partner[owner] == kNoIndex)
          keyed.emplace_back(key_of(side, owner), owner);
      }
      std::sort(keyed.begin(), keyed.end());
      return keyed;
    };
    const auto before = unpaired(sides_[0], olds);
    const auto after = unpaired(sides_[1], news);
    for (auto a = before.begin(), b = after.begin(); a != before.end() && b != after.end();) {
      if (a->first == b->first) {
        pair((a++)->second, (b++)->second);
      } else {
        ++(a->first < b->first ? a : b);
      }
    }
  };
  pair_by([](const MatchSide& side, Index owner) {
    return mix(side.label_key(owner), side.ledger.owners[owner].fingerprint);
  });
  pair_by([](const MatchSide& side, Index owner) { return side.label_key(owner); });
  pair_by([](const MatchSide& side, Index owner) {
    return mix(side.ledger.owners[owner].fingerprint, side.size_of(owner));
  });
}

void Matching::close_joined() {
  for (MatchSide& side : sides_) {
    std::erase_if(side.open, [&](Index owner) { return side.family[owner] != kNoIndex; });
  }
}

void Matching::finish() {
  for (MatchSide& side : sides_) {
    for (Index& match : side.result.match) {
      if (match == kNoIndex) match = diff_.match_count++;
    }
  }
}

}  // namespace sizediff

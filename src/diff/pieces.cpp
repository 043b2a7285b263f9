#include "diff/pieces.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/hash.h"
#include "ledger/gpu_lookup.h"
#include "ledger/snapshot.h"

namespace sizediff {
namespace {

struct Entry {
  const Piece* piece;
  const CommonLabel* label;
  Index* match;
  bool is_new;
  // A hash of its GPU's, as code for one never matches that for another; else 0.
  std::uint64_t architecture = 0;
  std::uint64_t key = 0;
};

using Entries = std::span<const Entry>;

// A variable is the same one whether or not it starts as zeros.
Content kind_of(const Piece& piece) {
  return piece.content == Content::Zero ? Content::Data : piece.content;
}

std::uint64_t piece_content_key(const Entry& entry) {
  return static_cast<std::uint64_t>(kind_of(*entry.piece)) + entry.architecture;
}

std::uint64_t key_without_operator(const Entry& entry) {
  const std::uint64_t dtypes = static_cast<Index>(entry.label->instantiation);
  return mix(
      static_cast<Index>(entry.label->dtype),
      (dtypes << 8) + (piece_content_key(entry) << 1) + (entry.label->role == Role::Error ? 1 : 0));
}

std::uint64_t label_key(const Entry& entry) {
  const std::uint64_t op = static_cast<Index>(entry.label->op);
  return mix(key_without_operator(entry), op << 8 | static_cast<std::uint64_t>(entry.label->role));
}

// Further copies are kept from the first, so that one more copy is a match of its own.
std::uint64_t strict_key(const Entry& entry) {
  return label_key(entry) + (entry.piece->copy_of != kNoIndex ? 1 : 0);
}

// Whether the two builds give the pieces different names, and not just one a name and one none.
bool names_differ(Entries group, Text CommonLabel::*field) {
  std::array<Text, 2> named = {};
  bool several = false;
  for (const Entry& entry : group) {
    const Text text = entry.label->*field;
    if (!is_name(text)) continue;
    Text& seen = named[entry.is_new ? 1 : 0];
    several = several || (seen != Text::Empty && seen != text);
    seen = text;
  }
  return named[0] != Text::Empty && named[1] != Text::Empty && (several || named[0] != named[1]);
}

class PieceRounds {
 public:
  PieceRounds(std::vector<Entry>& entries, Index& match_count)
      : entries_(entries), match_count_(match_count) {}

  // Makes one match of the entries with each key, where both builds have some and `accepts` agrees.
  template <typename KeyOf, typename Accepts>
  void run(const KeyOf& key_of, const Accepts& accepts) {
    const auto is_new = [](const Entry& entry) { return entry.is_new; };
    if (std::all_of(entries_.begin(), entries_.end(), is_new) ||
        std::none_of(entries_.begin(), entries_.end(), is_new)) {
      return;
    }
    for (Entry& entry : entries_) entry.key = key_of(entry);
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
      return std::tie(a.key, a.is_new) < std::tie(b.key, b.is_new);
    });
    for (auto first = entries_.begin(); first != entries_.end();) {
      const auto last = std::find_if(first, entries_.end(),
                                     [&](const Entry& entry) { return entry.key != first->key; });
      const Entries group(first, last);
      if (group.front().is_new != group.back().is_new && accepts(group)) {
        for (const Entry& entry : group) *entry.match = match_count_;
        ++match_count_;
      }
      first = last;
    }
    std::erase_if(entries_, [](const Entry& entry) { return *entry.match != kNoIndex; });
  }

 private:
  std::vector<Entry>& entries_;
  Index& match_count_;
};

void gather(MatchSide& side, Members owners, std::vector<Entry>& entries) {
  for (const Index owner : owners) {
    for (Index i = side.first_piece[owner]; i < side.first_piece[owner + 1]; ++i) {
      const Piece& piece = side.ledger.pieces[i];
      entries.push_back({&piece, &side.labels[piece.label], &side.result.match[i], !side.is_old,
                         is_on_gpu(side.ledger.owners[owner].kind)
                             ? hash_text(gpu_architecture_of(side.ledger, piece))
                             : 0});
    }
  }
}

// Most owners are cut the same way in both builds.
bool match_in_order(Entries olds, Entries news, bool same_sizes, Index& match_count) {
  const auto alike = [&](const Entry& a, const Entry& b) {
    return a.label->op == b.label->op && a.label->dtype == b.label->dtype &&
           a.label->instantiation == b.label->instantiation && a.label->role == b.label->role &&
           a.piece->content == b.piece->content && a.architecture == b.architecture &&
           (!same_sizes || a.piece->size == b.piece->size);
  };
  if (!std::equal(olds.begin(), olds.end(), news.begin(), news.end(), alike)) return false;
  for (std::size_t i = 0; i < olds.size(); ++i) *olds[i].match = *news[i].match = match_count++;
  return true;
}

bool have_one_size(Entries group) {
  std::int64_t delta = 0;
  for (const Entry& entry : group)
    delta += entry.is_new ? entry.piece->size : -std::int64_t{entry.piece->size};
  return delta == 0;
}

bool is_only_piece_of_its_content(const MatchSide& side, const Piece& piece) {
  const std::span<const Piece> pieces = side.pieces_of(piece.owner);
  return std::count_if(pieces.begin(), pieces.end(),
                       [&](const Piece& other) { return kind_of(other) == kind_of(piece); }) == 1;
}

}  // namespace

void match_pieces(MatchSide& old_side, Members olds, MatchSide& new_side, Members news,
                  Index& match_count) {
  thread_local std::vector<Entry> entries;
  entries.clear();
  gather(old_side, olds, entries);
  gather(new_side, news, entries);
  PieceRounds rounds(entries, match_count);
  // Other rules cut the same bytes in other places, and even trace them otherwise.
  if (!labelled_alike(old_side.ledger, new_side.ledger)) {
    rounds.run(
        [&](const Entry& entry) {
          const Ledger& ledger = (entry.is_new ? new_side : old_side).ledger;
          return hash_text(ledger.texts[ledger.sections[entry.piece->section].name]) +
                 entry.architecture;
        },
        have_one_size);
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
      return std::tie(a.is_new, a.piece) < std::tie(b.is_new, b.piece);
    });
  }
  const auto old_count =
      static_cast<std::size_t>(std::ranges::count(entries, false, &Entry::is_new));

  const bool one_each = olds.size() == 1 && news.size() == 1;
  const std::uint64_t fingerprint = old_side.ledger.owners[olds[0]].fingerprint;
  const bool same_code =
      one_each && fingerprint != 0 && fingerprint == new_side.ledger.owners[news[0]].fingerprint;
  const Entries all = entries;
  if (match_in_order(all.first(old_count), all.subspan(old_count), same_code || !one_each,
                     match_count)) {
    return;
  }

  const auto always = [](Entries) { return true; };
  // The same instructions cut another way have only been relabelled.
  if (same_code) {
    rounds.run(piece_content_key,
               [](Entries group) { return group[0].piece->content == Content::Code; });
  }
  rounds.run(strict_key, always);
  rounds.run(label_key, always);
  rounds.run(key_without_operator,
             [](Entries group) { return !names_differ(group, &CommonLabel::op); });
  rounds.run([](const Entry& entry) { return mix(piece_content_key(entry), entry.piece->size); },
             [](Entries group) { return !names_differ(group, &CommonLabel::instantiation); });
  if (!one_each) return;
  rounds.run(piece_content_key, [&](Entries group) {
    return is_only_piece_of_its_content(old_side, *group.front().piece) &&
           is_only_piece_of_its_content(new_side, *group.back().piece) &&
           !names_differ(group, &CommonLabel::op) &&
           !names_differ(group, &CommonLabel::instantiation);
  });
}

}  // namespace sizediff

// What goes from a build, and how many bytes that is. Padding and shares of tables are reckoned
// here alone.
#pragma once

#include <cstdint>
#include <vector>

#include "ledger/ledger.h"

namespace sizediff {

enum class Fate : std::uint8_t { Stays, MayGo, LikelyGoes, Goes };

struct Estimate {
  std::int64_t bytes = 0;
  std::int64_t low = 0;
  std::int64_t high = 0;
};

class Saving {
 public:
  // `nodes` starts with the owners. `cut` flags further pieces, and may be empty.
  Saving(const Ledger& ledger, std::vector<Fate> nodes, std::vector<bool> cut = {})
      : ledger_(ledger), nodes_(std::move(nodes)), cut_(std::move(cut)) {}

  Fate of(Index node) const { return nodes_[node]; }
  Fate of_piece(Index piece) const {
    return !cut_.empty() && cut_[piece] ? Fate::Goes : nodes_[ledger_.pieces[piece].owner];
  }
  // By the best estimate.
  bool loses(Index node) const { return of(node) >= Fate::LikelyGoes; }
  bool loses_piece(Index piece) const { return of_piece(piece) >= Fate::LikelyGoes; }

  // What a piece frees if it goes: its bytes, and for one piece of each owner the padding after it.
  std::int64_t freed_by(Index piece, Measure measure) const;
  // The pieces that go, and their share of the tables that no symbol owns.
  Estimate in(Measure measure) const;

 private:
  const Ledger& ledger_;
  std::vector<Fate> nodes_;
  std::vector<bool> cut_;
};

}  // namespace sizediff

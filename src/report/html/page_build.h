// One build's share of what the page is made from.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "report/html/page.h"

namespace sizediff {

struct PageBuild {
  const Ledger& ledger;
  bool is_old = false;
  // For each piece, whether --filter takes it; empty takes all.
  const std::vector<bool>& filter;
  // Null for `show`, whose `kinds` are empty.
  const Diff* diff = nullptr;
  std::span<const FindingKind> kinds;
  std::function<Image()> read_image;

  bool takes(std::size_t piece) const { return filter.empty() || filter[piece]; }
  Index partner_of(Index owner) const {
    return diff == nullptr ? kNoIndex
                           : (is_old ? diff->old_side : diff->new_side).owner_partner[owner];
  }
};

std::vector<PageBuild> builds_of(const PageSources& sources, const PieceFilter& filter);

// The old build and the new, or for `show` the new alone.
using PageBuilds = std::span<const PageBuild>;

// A value for each piece, or for each owner, of each of the builds.
template <typename Value>
using PerBuild = std::vector<std::vector<Value>>;

// A function or variable with its counterpart. Either may be kNoIndex.
struct OwnerPair {
  Index old_owner = kNoIndex;
  Index new_owner = kNoIndex;
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;

  Index owner_in(const PageBuild& build) const { return build.is_old ? old_owner : new_owner; }
};

// Every owner in one pair, with the size of the pieces listed under it that the filter takes and
// `counts` accepts.
std::vector<OwnerPair> pair_owners(PageBuilds builds,
                                   const std::function<bool(const Ledger&, const Piece&)>& counts);

}  // namespace sizediff

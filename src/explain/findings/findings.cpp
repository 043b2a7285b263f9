#include "explain/findings/findings.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/stage_timer.h"
#include "diff/moved.h"
#include "explain/findings/sentences.h"

namespace sizediff {
namespace {

// By FindingKind.
constexpr std::array<void (*)(Finding&, Changes, const Sides&), kFindingKindNames.size()>
    kDescribers = {describe_operators, describe_operators,   describe_libraries,
                   describe_libraries, describe_error_paths, describe_duplicates,
                   describe_dtypes,    describe_dtypes,      describe_symbols,
                   describe_symbols,   describe_resized,     describe_layout,
                   describe_other};

using ChangesByKind = std::array<std::vector<Change>, kFindingKindNames.size()>;

// For each match, the bytes that it has in both builds but in the filter in only one.
std::map<Index, std::int64_t> moves_across(const Comparison& comparison, Measure measure,
                                           const PieceFilter& filter) {
  std::map<Index, std::int64_t> moves;
  if (filter.old_pieces.empty() && filter.new_pieces.empty()) return moves;
  constexpr Index kInside = 1;
  const auto groups = [&](const Ledger& ledger, const std::vector<bool>& flags) {
    return flags.empty() ? std::vector<Index>(ledger.pieces.size(), kInside)
                         : std::vector<Index>(flags.begin(), flags.end());
  };
  for_each_move(comparison.old_build, comparison.new_build, comparison.diff, measure,
                groups(comparison.old_build, filter.old_pieces),
                groups(comparison.new_build, filter.new_pieces),
                [&](Index match, Index group, std::int64_t bytes) {
                  if (group == kInside) moves[match] = bytes;
                });
  return moves;
}

ChangesByKind collect_changes(const Comparison& comparison, const Sides& sides, Measure measure,
                              const PieceFilter& filter) {
  const auto for_each_piece = [&](const auto& visit) {
    for (const Side* side : {&sides[1], &sides[0]}) {
      const std::vector<bool>& passing = side->is_new ? filter.new_pieces : filter.old_pieces;
      for (Index i = 0; i < side->ledger.pieces.size(); ++i) {
        const std::int64_t size = side->ledger.size_in(side->ledger.pieces[i], measure);
        if (size == 0 || !(passing.empty() || passing[i])) continue;
        visit(Change{side, i, side->is_new ? size : -size}, side->diff.match[i]);
      }
    }
  };
  std::vector<std::int64_t> deltas(comparison.diff.match_count);
  for_each_piece([&](const Change& change, Index match) { deltas[match] += change.bytes; });

  std::map<Index, std::int64_t> moves = moves_across(comparison, measure, filter);
  ChangesByKind changes;
  for_each_piece([&](Change change, Index match) {
    if (deltas[match] == 0) return;
    if (const auto move = moves.find(match); move != moves.end()) {
      changes[static_cast<std::size_t>(FindingKind::Other)].push_back(
          {change.side, change.index, move->second});
      change.bytes -= move->second;
      deltas[match] -= move->second;
      moves.erase(move);
      if (deltas[match] == 0) return;
    }
    const auto& kinds = change.side->is_new ? comparison.new_kinds : comparison.old_kinds;
    changes[static_cast<std::size_t>(kinds[change.index])].push_back(change);
  });
  return changes;
}

}  // namespace

std::vector<Finding> find_changes(const Comparison& comparison, Measure measure,
                                  const PieceFilter& filter) {
  const StageTimer timer("findings");
  const Sides sides = sides_of(comparison);
  const ChangesByKind changes = collect_changes(comparison, sides, measure, filter);

  std::vector<Finding> findings;
  std::int64_t delta = 0;
  for (std::size_t kind = 0; kind < changes.size(); ++kind) {
    Finding finding = {static_cast<FindingKind>(kind)};
    for (const Change& change : changes[kind]) finding.delta += change.bytes;
    if (finding.delta == 0) continue;
    kDescribers[kind](finding, changes[kind], sides);
    delta += finding.delta;
    findings.push_back(std::move(finding));
  }

  // Those that explain the delta, then those that offset it; of each, the largest first.
  const auto rank = [&](const Finding& finding) {
    return std::pair((finding.delta < 0) != (delta < 0), -std::abs(finding.delta));
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
  return findings;
}

}  // namespace sizediff

#include "diff/moved.h"

#include <algorithm>
#include <span>
#include <tuple>

namespace sizediff {
namespace {

// What one match gains or loses in one group.
struct Flow {
  Index match;
  Index group;
  std::int64_t bytes;
};

void add_up(std::vector<Flow>& flows) {
  std::sort(flows.begin(), flows.end(), [](const Flow& a, const Flow& b) {
    return std::tie(a.match, a.group) < std::tie(b.match, b.group);
  });
  std::size_t kept = 0;
  for (const Flow& flow : flows) {
    if (kept > 0 && flows[kept - 1].match == flow.match && flows[kept - 1].group == flow.group) {
      flows[kept - 1].bytes += flow.bytes;
    } else {
      flows[kept++] = flow;
    }
  }
  flows.resize(kept);
}

void report_moves(std::span<const Flow> flows,
                  const std::function<void(Index, Index, std::int64_t)>& report) {
  std::int64_t gained = 0;
  std::int64_t lost = 0;
  for (const Flow& flow : flows) (flow.bytes > 0 ? gained : lost) += std::abs(flow.bytes);
  gained = lost = std::min(gained, lost);
  for (const Flow& flow : flows) {
    std::int64_t& left = flow.bytes > 0 ? gained : lost;
    const std::int64_t bytes = std::min(left, std::abs(flow.bytes));
    left -= bytes;
    if (bytes != 0) report(flow.match, flow.group, flow.bytes > 0 ? bytes : -bytes);
  }
}

}  // namespace

void for_each_move(const Ledger& old_build, const Ledger& new_build, const Diff& diff,
                   Measure measure, const std::vector<Index>& old_groups,
                   const std::vector<Index>& new_groups,
                   const std::function<void(Index, Index, std::int64_t)>& report) {
  const auto for_each_piece = [&](const auto& visit) {
    for (std::size_t i = 0; i < old_build.pieces.size(); ++i) {
      const std::int64_t size = old_build.size_in(old_build.pieces[i], measure);
      if (size != 0) visit(Flow{diff.old_side.match[i], old_groups[i], -size});
    }
    for (std::size_t i = 0; i < new_build.pieces.size(); ++i) {
      const std::int64_t size = new_build.size_in(new_build.pieces[i], measure);
      if (size != 0) visit(Flow{diff.new_side.match[i], new_groups[i], size});
    }
  };

  // Nearly every match lies in one group, and only the others are sorted.
  std::vector<Index> group_of(diff.match_count, kNoIndex);
  std::vector<bool> seen(diff.match_count);
  std::vector<bool> spread(diff.match_count);
  for_each_piece([&](const Flow& flow) {
    if (seen[flow.match] && group_of[flow.match] != flow.group) spread[flow.match] = true;
    seen[flow.match] = true;
    group_of[flow.match] = flow.group;
  });
  std::vector<Flow> flows;
  for_each_piece([&](const Flow& flow) {
    if (spread[flow.match]) flows.push_back(flow);
  });
  add_up(flows);

  for (auto first = flows.begin(); first != flows.end();) {
    const auto last = std::find_if(first, flows.end(),
                                   [&](const Flow& flow) { return flow.match != first->match; });
    report_moves({first, last}, report);
    first = last;
  }
}

}  // namespace sizediff

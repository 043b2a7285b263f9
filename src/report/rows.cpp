#include "report/rows.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/hash.h"
#include "base/hash_index.h"
#include "diff/labels.h"
#include "diff/moved.h"

namespace sizediff {
namespace {

// The rows as a tree with a level for each dimension, so that a row is a number whatever its
// labels.
class RowTree {
 public:
  static constexpr Index kRoot = 0;

  // Moves each piece from its node to the child with its label. kNoIndex stays.
  void descend(std::vector<Index>& piece_nodes, const std::vector<Text>& labels) {
    Index last = kRoot;
    for (std::size_t i = 0; i < piece_nodes.size(); ++i) {
      if (piece_nodes[i] == kNoIndex) continue;
      const Node node = {piece_nodes[i], labels[i]};
      if (nodes_[last] != node) last = find_or_add(node);
      piece_nodes[i] = last;
    }
  }

  std::size_t size() const { return nodes_.size(); }

  std::vector<std::string> labels_of(Index node, std::size_t depth, const TextPool& pool) const {
    std::vector<std::string> labels(depth);
    for (; node != kRoot; node = nodes_[node].parent) labels[--depth] = pool[nodes_[node].label];
    return labels;
  }

 private:
  struct Node {
    Index parent = kNoIndex;
    Text label = Text::Empty;
    bool operator==(const Node&) const = default;
  };

  Index find_or_add(const Node& node) {
    const auto fresh = static_cast<Index>(nodes_.size());
    const Index index = index_.find_or_add(mix(node.parent, static_cast<Index>(node.label)), fresh,
                                           [&](Index i) { return nodes_[i] == node; });
    if (index == fresh) nodes_.push_back(node);
    return index;
  }

  std::vector<Node> nodes_ = {Node{}};
  HashIndex index_;
};

// One build's pieces on their way down the tree.
struct Descent {
  Descent(const Ledger& ledger, Measure measure, const std::vector<bool>& passing)
      : counted(ledger.pieces.size()), nodes(ledger.pieces.size()) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      counted[i] =
          ledger.size_in(ledger.pieces[i], measure) != 0 && (passing.empty() || passing[i]);
      nodes[i] = counted[i] ? RowTree::kRoot : kNoIndex;
    }
  }

  std::vector<bool> counted;
  std::vector<Index> nodes;
};

struct Sizes {
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;
  std::int64_t moved = 0;
};

void add_sizes(const Ledger& ledger, const Descent& descent, std::int64_t Sizes::*side,
               std::vector<Sizes>& sizes) {
  for (std::size_t i = 0; i < descent.nodes.size(); ++i) {
    if (descent.counted[i]) sizes[descent.nodes[i]].*side += ledger.pieces[i].size;
  }
}

// Equal rows stay in the order of their first pieces, which spares comparing long names.
std::vector<Row> sorted_rows(const RowTree& tree, const std::vector<Sizes>& sizes,
                             std::size_t depth, const TextPool& pool) {
  std::vector<std::tuple<std::int64_t, std::int64_t, Index>> order;
  for (Index node = 0; node < sizes.size(); ++node) {
    const Sizes& row = sizes[node];
    if (row.old_size == 0 && row.new_size == 0) continue;
    order.emplace_back(-std::abs(row.new_size - row.old_size), -row.new_size, node);
  }
  std::sort(order.begin(), order.end());
  std::vector<Row> rows;
  rows.reserve(order.size());
  for (const auto& [change, size, node] : order) {
    rows.push_back({tree.labels_of(node, depth, pool), sizes[node].old_size, sizes[node].new_size,
                    sizes[node].moved});
  }
  return rows;
}

}  // namespace

std::string section_as_symbol(const std::string& section) {
  return section.starts_with('[') ? section : "[section " + section + "]";
}

std::vector<Row> group_rows(const Ledger& ledger, std::span<const Dimension> by, Measure measure,
                            const std::vector<bool>& passing) {
  TextPool pool;
  RowTree tree;
  Descent pieces(ledger, measure, passing);
  for (const Dimension dimension : by) {
    tree.descend(pieces.nodes, label_column(ledger, dimension, measure, pool, pieces.counted));
  }
  std::vector<Sizes> sizes(tree.size());
  add_sizes(ledger, pieces, &Sizes::new_size, sizes);
  return sorted_rows(tree, sizes, by.size(), pool);
}

std::vector<Row> group_rows(const Comparison& comparison, std::span<const Dimension> by,
                            Measure measure, const PieceFilter& filter) {
  const Ledger& old_build = comparison.old_build;
  const Ledger& new_build = comparison.new_build;
  TextPool pool;
  RowTree tree;
  Descent before(old_build, measure, filter.old_pieces);
  Descent after(new_build, measure, filter.new_pieces);
  for (const Dimension dimension : by) {
    const LabelColumns labels = label_columns(old_build, new_build, comparison.diff, dimension,
                                              measure, pool, before.counted, after.counted);
    tree.descend(after.nodes, labels.new_labels);
    tree.descend(before.nodes, labels.old_labels);
  }
  std::vector<Sizes> sizes(tree.size());
  add_sizes(old_build, before, &Sizes::old_size, sizes);
  add_sizes(new_build, after, &Sizes::new_size, sizes);
  for_each_move(old_build, new_build, comparison.diff, measure, before.nodes, after.nodes,
                [&](Index, Index node, std::int64_t bytes) {
                  if (node != kNoIndex) sizes[node].moved += bytes;
                });
  return sorted_rows(tree, sizes, by.size(), pool);
}

}  // namespace sizediff

#include "report/text/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <queue>
#include <tuple>

#include "base/file_name.h"
#include "base/hash.h"
#include "base/hash_index.h"
#include "base/prose.h"
#include "report/shown_labels.h"

namespace sizediff {
namespace {

constexpr std::size_t kIndent = 2;

struct Sums {
  std::int64_t old_size = 0;
  std::int64_t new_size = 0;
  std::int64_t moved = 0;

  void add(const Sums& other, int times = 1) {
    old_size += times * other.old_size;
    new_size += times * other.new_size;
    moved += times * other.moved;
  }
  std::int64_t delta() const { return new_size - old_size; }
};

// A row as the table has it. An object in no archive stands beside the archives, and so does a
// symbol in no object.
struct Entry {
  const Row* row = nullptr;
  std::size_t skipped = 0;

  std::string_view label(std::size_t depth) const {
    const std::size_t at = skipped + depth;
    return at < row->labels.size() ? std::string_view(row->labels[at]) : kNoneLabel;
  }
};

Entry entry_of(const Row& row, const std::vector<Dimension>& by) {
  const auto only_holds_next = [&](std::size_t i) {
    return (by[i] == Dimension::Archive && by[i + 1] == Dimension::Object) ||
           (by[i] == Dimension::Object && by[i + 1] == Dimension::Symbol);
  };
  std::size_t i = 0;
  while (i + 1 < by.size() && row.labels[i] == kNoneLabel && only_holds_next(i)) ++i;
  return {&row, i};
}

// What stands for the rows with no operator: that label, then the library if known, and the symbol.
std::vector<Row> by_library(const Report& report) {
  std::vector<Row> rows = report.without_operator;
  for (Row& row : rows) {
    if (row.labels[0] != kNoneLabel) row.labels.emplace(row.labels.begin(), kNoneLabel);
  }
  return rows;
}

// The rows that agree in the first `depth` dimensions.
struct Group {
  std::string_view label;
  std::size_t depth = 0;
  Sums sums;
  // How much it deserves a line; 0 where nothing in it has changed.
  std::int64_t weight = 0;
  std::vector<Entry> rows;
  // The heaviest first. Only a group that gets a line is divided.
  std::vector<Group> parts;
  std::size_t shown = 0;
};

// Bytes that only changed their label count for little, but for enough to be shown where there is
// room.
std::int64_t weight_of(const Sums& sums) {
  return std::abs(sums.delta() - sums.moved) * 4 + std::abs(sums.delta());
}

void divide(Group& group, std::size_t deepest) {
  if (group.depth == deepest) return;
  HashIndex index;
  for (const Entry& entry : group.rows) {
    const Row* row = entry.row;
    const std::string_view label = entry.label(group.depth);
    const auto fresh = static_cast<Index>(group.parts.size());
    const Index found = index.find_or_add(hash_text(label), fresh,
                                          [&](Index i) { return group.parts[i].label == label; });
    if (found == fresh) group.parts.push_back({label, group.depth + 1});
    Group& part = group.parts[found];
    const Sums sums = {row->old_size, row->new_size, row->moved};
    part.sums.add(sums);
    part.weight = std::max(part.weight, weight_of(sums));
    if (part.depth < deepest) part.rows.push_back(entry);
  }
  for (Group& part : group.parts) {
    part.weight = std::max(part.weight, weight_of(part.sums));
    if (part.label == kOtherSymbols) part.weight = 0;
  }
  std::stable_sort(group.parts.begin(), group.parts.end(),
                   [](const Group& a, const Group& b) { return a.weight > b.weight; });
}

bool has_more(const Group& group) {
  return group.shown < group.parts.size() && group.parts[group.shown].weight > 0;
}

// A lone [none] below a line would only repeat it.
bool says_nothing(const Group& group) {
  return group.depth > 0 && group.parts.size() == 1 && group.parts[0].label.starts_with('[') &&
         (group.parts[0].label == kNoneLabel || group.parts[0].label == kOtherSymbols ||
          group.parts[0].label == group.label);
}

void show_top(Group& group, std::size_t deepest, std::size_t top) {
  divide(group, deepest);
  while (has_more(group) && (top == 0 || group.shown < top)) {
    show_top(group.parts[group.shown++], deepest, top);
  }
}

// The lines that a group's parts take: one each, and one for those that are folded.
std::size_t lines_for(const Group& group, std::size_t shown) {
  if (shown == 0 || says_nothing(group)) return 0;
  return shown + (shown < group.parts.size() ? 1 : 0);
}

void show_heaviest(Group& root, std::size_t deepest, std::size_t lines) {
  // A detail has to weigh more than an outer row to take its line, but the first row
  // always has some.
  using Offer = std::tuple<double, std::int64_t, Group*>;
  std::priority_queue<Offer> offers;
  std::int64_t turn = 0;
  const auto offer_next = [&](Group& group) {
    if (!has_more(group)) return;
    const auto weight = static_cast<double>(group.parts[group.shown].weight);
    const Group& first = root.parts[0];
    // [none] is no answer, so its first library is opened as well.
    const bool opens_first_row =
        &group == &first
            ? group.shown < 2
            : first.label == kNoneLabel && &group == first.parts.data() && group.shown == 0;
    offers.emplace(opens_first_row ? HUGE_VAL : weight / static_cast<double>(1 + group.depth),
                   --turn, &group);
  };
  divide(root, deepest);
  offer_next(root);
  while (!offers.empty()) {
    Group& group = *std::get<Group*>(offers.top());
    offers.pop();
    const std::size_t cost = lines_for(group, group.shown + 1) - lines_for(group, group.shown);
    if (cost > lines) continue;
    lines -= cost;
    Group& part = group.parts[group.shown++];
    divide(part, deepest);
    offer_next(group);
    offer_next(part);
  }
}

struct Line {
  std::size_t level = 0;
  std::string label;
  Sums sums;
  Ink ink = Ink::Plain;
};

// Below its archive, libx.a(y.o) is just y.o.
std::string_view label_within(const Group& group, const Group& part) {
  const std::string_view archive = file_name_of(group.label);
  const std::size_t open = part.label.rfind(std::string(archive) + '(');
  const bool is_member =
      archive.ends_with(".a") && open != std::string_view::npos && part.label.ends_with(')');
  if (!is_member) return part.label;
  const std::string_view rest = part.label.substr(open + archive.size() + 1);
  return rest.substr(0, rest.size() - 1);
}

void collect_lines(const Group& group, std::size_t level, std::vector<Line>& lines) {
  if (group.shown == 0) return;
  if (says_nothing(group)) return collect_lines(group.parts[0], level, lines);
  // One last part takes no more room than the line that would stand for it.
  const bool one_more = group.shown + 1 == group.parts.size() && has_more(group);
  const std::size_t shown = group.shown + (one_more ? 1 : 0);
  // A part may have earned its line by changes that cancel out inside it.
  std::vector<std::pair<std::int64_t, std::size_t>> order;
  order.reserve(shown);
  for (std::size_t i = 0; i < shown; ++i) order.emplace_back(-weight_of(group.parts[i].sums), i);
  std::sort(order.begin(), order.end());
  Sums rest = group.sums;
  for (const auto& [weight, i] : order) {
    const Group& part = group.parts[i];
    lines.push_back({level, std::string(label_within(group, part)), part.sums});
    collect_lines(part, level + 1, lines);
    rest.add(part.sums, -1);
  }
  if (shown == group.parts.size()) return;
  const auto count = static_cast<std::int64_t>(group.parts.size() - shown);
  const std::string_view state = group.parts[shown].weight == 0 ? "unchanged" : "more";
  const bool uncounted = std::any_of(group.parts.begin(), group.parts.end(),
                                     [](const Group& part) { return part.label == kOtherSymbols; });
  lines.push_back({level,
                   uncounted ? "(the rest)" : fmt::format("({} {})", with_commas(count), state),
                   rest, Ink::Faint});
}

Grid figures_of(const Report& report, const std::vector<Line>& lines) {
  const bool any_moved = std::any_of(lines.begin(), lines.end(),
                                     [](const Line& line) { return line.sums.moved != 0; });
  Grid table(1, {{""}, {"bytes"}, {"share"}});
  if (report.old_build) table[0] = {{""}, {"old"}, {"new"}, {"delta"}};
  if (any_moved) table[0].push_back({"moved"});
  const auto whole = static_cast<double>(lines.back().sums.new_size);
  for (const Line& line : lines) {
    const Sums& sums = line.sums;
    std::vector<Cell>& cells = table.emplace_back(1, Cell{"", line.ink});
    if (report.old_build) cells.push_back({with_commas(sums.old_size), line.ink});
    cells.push_back({with_commas(sums.new_size), line.ink});
    if (report.old_build) {
      cells.push_back(delta_cell(sums.delta()));
    } else {
      const double share = 100 * static_cast<double>(sums.new_size) / whole;
      cells.push_back({fmt::format("{:.1f}%", share), Ink::Faint});
    }
    if (sums.moved != 0) cells.push_back({with_sign(sums.moved), Ink::Faint});
  }
  return table;
}

}  // namespace

std::string text_table(const Report& report, const Terminal& terminal,
                       std::optional<std::size_t> top, std::size_t most_lines) {
  Group root;
  std::vector<Row> parts = by_library(report);
  const bool by_operator = !parts.empty();
  for (const Row& row : report.rows) {
    root.sums.add({row.old_size, row.new_size, row.moved});
    if (by_operator && row.labels[0] == kNoneLabel) continue;
    if (parts.empty()) {
      parts = by_section(row, report);
      if (!parts.empty()) continue;
    }
    root.rows.push_back(entry_of(row, report.by));
  }
  for (const Row& row : parts)
    root.rows.push_back(by_operator ? Entry{&row} : entry_of(row, report.by));
  const std::size_t deepest = report.by.size() + (by_operator ? 1 : 0);
  if (top) {
    show_top(root, deepest, *top);
  } else {
    show_heaviest(root, deepest, most_lines - 2);
  }
  if (root.shown == 0) return "";

  // A dimension in which nothing has a label takes no level.
  const Group* outermost = &root;
  while (outermost->parts.size() == 1 && outermost->parts[0].label == kNoneLabel &&
         outermost->parts[0].shown > 0) {
    outermost = &outermost->parts[0];
  }
  std::vector<Line> lines;
  collect_lines(*outermost, 0, lines);
  lines.push_back({0, "total", root.sums, Ink::Strong});

  Grid table = figures_of(report, lines);
  std::size_t first = report.by.size() - 1;
  for (const Entry& entry : root.rows) {
    if (entry.label(0) != kPaddingLabel) first = std::min(first, entry.skipped + outermost->depth);
  }
  for (std::size_t i = first; i < report.by.size(); ++i) {
    table[0][0].text += fmt::format("{}{}", i > first ? " > " : "", name_of(report.by[i]));
  }
  if (by_operator && outermost != &root) table[0][0].text = "library > symbol";
  const ShortPaths short_path(report);
  for (Cell& cell : table[0]) cell.ink = Ink::Strong;
  const std::size_t room = room_for_labels(table, terminal);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::size_t indent = std::min(kIndent * lines[i].level, room / 2);
    table[i + 1][0].text =
        std::string(indent, ' ') + fitted(short_path(lines[i].label), room - indent);
  }
  return aligned(table, terminal);
}

}  // namespace sizediff

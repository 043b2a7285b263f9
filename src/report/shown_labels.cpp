#include "report/shown_labels.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "base/file_name.h"
#include "report/rows.h"

namespace sizediff {
namespace {

constexpr std::string_view kSeparators = "/\\";

using Paths = std::vector<std::string_view>;

// The file's name, after the nearest folder that `path` does not share with any of `namesakes`.
std::string telling_end(std::string_view path, const Paths& namesakes) {
  std::size_t shared = file_name_of(path).size();
  if (namesakes.size() == 1) return std::string(file_name_of(path));
  for (const std::string_view other : namesakes) {
    if (other == path) continue;
    const auto differs = std::mismatch(path.rbegin(), path.rend(), other.rbegin(), other.rend());
    shared = std::max<std::size_t>(shared, differs.first - path.rbegin());
  }
  if (shared + 2 > path.size()) return std::string(path);
  const std::string_view end =
      path.substr(path.find_last_of(kSeparators, path.size() - shared - 2) + 1);
  const std::size_t first = end.find_first_of(kSeparators);
  const std::size_t last = end.find_last_of(kSeparators);
  if (first == last) return std::string(end);
  return std::string(end.substr(0, first + 1)).append("...").append(end.substr(last));
}

Paths paths_in(const Report& report) {
  Paths paths;
  paths.reserve(report.without_operator.size());
  for (const Row& row : report.without_operator) paths.push_back(row.labels[0]);
  for (std::size_t i = 0; i < report.by.size(); ++i) {
    const Dimension by = report.by[i];
    if (by != Dimension::Archive && by != Dimension::Object && by != Dimension::Path) continue;
    for (const Row& row : report.rows) paths.push_back(row.labels[i]);
  }
  return paths;
}

}  // namespace

std::vector<Row> by_section(const Row& row, const Report& report) {
  const auto is_none = [](const std::string& label) { return label == kNoneLabel; };
  if (!std::all_of(row.labels.begin(), row.labels.end(), is_none)) return {};
  std::vector<Row> rows;
  Row rest = row;
  for (const Row& section : report.unlabelled) {
    Row& part = rows.emplace_back(section);
    part.labels = row.labels;
    part.labels.back() = section_as_symbol(section.labels[0]);
    rest.old_size -= part.old_size;
    rest.new_size -= part.new_size;
    rest.moved -= part.moved;
  }
  if (rest.old_size != 0 || rest.new_size != 0 || rest.moved != 0) rows.clear();
  return rows;
}

ShortPaths::ShortPaths(const Report& report) : ShortPaths(paths_in(report)) {}

ShortPaths::ShortPaths(std::span<const std::string_view> all) {
  // So many files of one name need their whole paths.
  constexpr std::size_t kMostNamesakes = 200;
  const std::unordered_set<std::string_view> paths(all.begin(), all.end());
  std::map<std::string_view, Paths> by_name;
  for (const std::string_view path : paths) {
    // An archive's member is short already, and its own name may have folders.
    if (!path.ends_with(')')) by_name[file_name_of(path)].push_back(path);
  }
  for (const auto& [name, namesakes] : by_name) {
    if (name.empty() || namesakes.size() > kMostNamesakes) continue;
    std::set<std::string_view> ends;
    for (const std::string_view path : namesakes) {
      ends.insert(short_paths_[path] = telling_end(path, namesakes));
    }
    if (ends.size() == namesakes.size()) continue;
    for (const std::string_view path : namesakes) short_paths_.erase(path);
  }
}

std::string_view ShortPaths::operator()(std::string_view label) const {
  const auto found = short_paths_.find(label);
  return found == short_paths_.end() ? label : found->second;
}

}  // namespace sizediff

#include "diff/labels.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/file_name.h"
#include "diff/objects.h"
#include "diff/region_renames.h"

namespace sizediff {
namespace {

// Old paths and the new ones that they became.
using PathMap = std::map<std::string_view, std::string_view>;

class PathVotes {
 public:
  void add(std::string_view before, std::string_view after) { ++votes_[{before, after}]; }

  PathMap winners() const {
    PathMap winners;
    std::map<std::string_view, Index> most;
    for (const auto& [paths, count] : votes_) {
      if (count <= most[paths.first]) continue;
      most[paths.first] = count;
      winners[paths.first] = paths.second;
    }
    return winners;
  }

 private:
  std::map<std::pair<std::string_view, std::string_view>, Index> votes_;
};

std::set<std::string_view> archives_of(const Ledger& ledger) {
  std::set<std::string_view> archives;
  for (const Object& object : ledger.objects) archives.insert(object.archive);
  return archives;
}

// The folders that differ in two paths of one file: "old/" and "new/" of old/a/x.o and new/a/x.o.
std::pair<std::string_view, std::string_view> differing_folders(std::string_view a,
                                                                std::string_view b) {
  const std::size_t same =
      std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const std::size_t separator = a.substr(a.size() - same).find_first_of("/\\");
  const std::size_t tail = separator == std::string_view::npos ? same : same - separator - 1;
  return {a.substr(0, a.size() - tail), b.substr(0, b.size() - tail)};
}

// For each of the old build's objects, what it would be called in the new build.
class ObjectNames {
 public:
  ObjectNames(const Ledger& old_build, const Ledger& new_build, const Diff& diff)
      : old_build_(old_build),
        new_build_(new_build),
        partners_(diff.old_side.object_partner),
        old_archives_(archives_of(old_build)),
        new_archives_(archives_of(new_build)) {
    PathVotes archives;
    PathVotes folders;
    for (Index i = 0; i < partners_.size(); ++i) {
      const Object* partner = renamed_to(i);
      if (partner == nullptr) continue;
      const Object& object = old_build.objects[i];
      if (!object.archive.empty() && !partner->archive.empty()) {
        archives.add(object.archive, partner->archive);
      }
      const auto [before, after] = differing_folders(path_of(object), path_of(*partner));
      if (file_name_of(path_of(object)) == file_name_of(path_of(*partner)) && !before.empty()) {
        folders.add(before, after);
      }
    }
    archives_ = archives.winners();
    folders_ = folders.winners();
  }

  // Only `label` and `archive` are filled in.
  Object name_of(Index index) const {
    if (const Object* partner = renamed_to(index)) return {partner->label, partner->archive};
    const Object& object = old_build_.objects[index];
    const std::string_view path = path_of(object);
    const std::string renamed = new_archives_.contains(path) ? std::string(path) : new_path(path);
    if (!object.label.starts_with(path)) return {object.label, renamed};
    return {renamed + object.label.substr(path.size()), object.archive.empty() ? "" : renamed};
  }

  const PathMap& archives() const { return archives_; }

 private:
  static std::string_view path_of(const Object& object) {
    return object.archive.empty() ? object.label : object.archive;
  }

  // An object that goes from one archive to another, both of which are in both builds, has moved.
  const Object* renamed_to(Index index) const {
    if (partners_[index] == kNoIndex) return nullptr;
    const Object& object = old_build_.objects[index];
    const Object& partner = new_build_.objects[partners_[index]];
    const bool moved =
        object.archive != partner.archive &&
        (object.archive.empty() != partner.archive.empty() ||
         (new_archives_.contains(object.archive) && old_archives_.contains(partner.archive)));
    return moved ? nullptr : &partner;
  }

  std::string new_path(std::string_view path) const {
    if (const auto found = archives_.find(path); found != archives_.end()) {
      return std::string(found->second);
    }
    for (std::size_t end = path.size(); end > 0; --end) {
      if (path[end - 1] != '/' && path[end - 1] != '\\') continue;
      if (const auto found = folders_.find(path.substr(0, end)); found != folders_.end()) {
        return std::string(found->second) += path.substr(end);
      }
    }
    return std::string(path);
  }

  const Ledger& old_build_;
  const Ledger& new_build_;
  const std::vector<Index>& partners_;
  std::set<std::string_view> old_archives_;
  std::set<std::string_view> new_archives_;
  PathMap archives_;
  PathMap folders_;
};

// For each old object, its label's replacement, or Empty.
std::vector<Text> object_renames(const Ledger& old_build, const Ledger& new_build, const Diff& diff,
                                 Dimension dimension, TextPool& pool) {
  const ObjectNames names(old_build, new_build, diff);
  const auto field = dimension == Dimension::Object ? &Object::label : &Object::archive;
  std::vector<Text> renames(old_build.objects.size());
  for (Index i = 0; i < renames.size(); ++i) {
    const std::string label = names.name_of(i).*field;
    if (label != old_build.objects[i].*field) renames[i] = pool.intern(label);
  }
  return renames;
}

bool has_sources(const Ledger& ledger) {
  return std::any_of(ledger.owners.begin(), ledger.owners.end(),
                     [](const Owner& owner) { return owner.source != Text::Empty; });
}

// A source takes the path of one with its file name to which its symbols went, unless the new build
// has its own path too.
std::map<Text, Text> source_renames(const Ledger& old_build, const Ledger& new_build,
                                    const Diff& diff, TextPool& pool) {
  std::map<std::pair<Text, Text>, Index> counts;
  for (std::size_t i = 0; i < old_build.owners.size(); ++i) {
    const Index partner = diff.old_side.owner_partner[i];
    if (partner != kNoIndex)
      ++counts[{old_build.owners[i].source, new_build.owners[partner].source}];
  }
  std::map<Text, Index> most;
  std::map<Text, Text> renames;
  for (const auto& [sources, count] : counts) {
    const std::string_view before = old_build.texts[sources.first];
    const std::string_view after = new_build.texts[sources.second];
    if (before.empty() || file_name_of(before) != file_name_of(after)) continue;
    const Index weight = before == after ? kNoIndex : count;
    if (weight <= most[sources.first]) continue;
    most[sources.first] = weight;
    renames[sources.first] = pool.intern(after);
  }
  return renames;
}

template <typename RenameOf>
void apply_renames(const Ledger& old_build, LabelColumns& columns, const RenameOf& rename_of) {
  std::set<std::pair<Text, Text>> applied;
  std::pair<Text, Text> last;
  for (std::size_t i = 0; i < columns.old_labels.size(); ++i) {
    Text& label = columns.old_labels[i];
    const Text renamed = rename_of(old_build.owners[old_build.pieces[i].owner]);
    if (label == Text::Empty || label == Text::Padding || renamed == Text::Empty ||
        renamed == label) {
      continue;
    }
    if (last != std::pair(label, renamed)) applied.insert(last = {label, renamed});
    label = renamed;
  }
  columns.renames.assign(applied.begin(), applied.end());
}

void rename_regions(const Ledger& old_build, const Ledger& new_build, LabelColumns& columns,
                    TextPool& pool) {
  const RegionRenames renames(old_build.provenance.regions, new_build.provenance.regions);
  for (const Region& region : old_build.provenance.regions) {
    const std::string_view name = renames.new_name_of(region.name);
    if (name == region.name) continue;
    const auto [before, after] =
        columns.renames.emplace_back(pool.intern(region.name), pool.intern(name));
    std::ranges::replace(columns.old_labels, before, after);
  }
}

}  // namespace

LabelColumns label_columns(const Ledger& old_build, const Ledger& new_build, const Diff& diff,
                           Dimension dimension, Measure measure, TextPool& pool,
                           const std::vector<bool>& old_wanted,
                           const std::vector<bool>& new_wanted) {
  LabelColumns columns = {label_column(old_build, dimension, measure, pool, old_wanted),
                          label_column(new_build, dimension, measure, pool, new_wanted)};
  if (dimension == Dimension::Object || dimension == Dimension::Archive) {
    const std::vector<Text> renames = object_renames(old_build, new_build, diff, dimension, pool);
    if (std::ranges::count(renames, Text::Empty) == std::ssize(renames)) return columns;
    apply_renames(old_build, columns, [&](const Owner& owner) {
      return owner.object == kNoIndex ? Text::Empty : renames[owner.object];
    });
  } else if (dimension == Dimension::Source && has_sources(old_build) != has_sources(new_build)) {
    // `strip -g` also takes the file names out of the symbol table.
    const Text none = pool.intern(kNoneLabel);
    for (std::vector<Text>* labels : {&columns.old_labels, &columns.new_labels}) {
      std::replace_if(labels->begin(), labels->end(), is_name, none);
    }
  } else if (dimension == Dimension::Source) {
    const std::map<Text, Text> renames = source_renames(old_build, new_build, diff, pool);
    apply_renames(old_build, columns, [&](const Owner& owner) {
      const auto found = renames.find(owner.source);
      return found == renames.end() ? Text::Empty : found->second;
    });
  } else if (dimension == Dimension::Region) {
    rename_regions(old_build, new_build, columns, pool);
  }
  return columns;
}

std::vector<std::pair<std::string, std::string>> renamed_archives(const Ledger& old_build,
                                                                  const Ledger& new_build,
                                                                  const Diff& diff) {
  const ObjectNames names(old_build, new_build, diff);
  std::vector<std::pair<std::string, std::string>> renames;
  for (const auto& [before, after] : names.archives()) {
    if (file_name_of(before) != file_name_of(after)) renames.emplace_back(before, after);
  }
  return renames;
}

}  // namespace sizediff

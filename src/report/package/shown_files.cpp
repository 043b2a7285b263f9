#include "report/package/shown_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/file_name.h"
#include "base/prose.h"
#include "ledger/package_ledgers.h"
#include "report/package/file_tally.h"
#include "report/shown_labels.h"

namespace sizediff {
namespace {

using Status = PackageFile::Status;

constexpr std::size_t kLongestPath = 44;
constexpr std::size_t kMostTargets = 8;
// A plain file that is less of the whole than this goes with its folder.
constexpr std::int64_t kLeastShare = 50;
constexpr int kFolderDepth = 2;

bool is_container(const PackageFile& file) { return file.path == kContainerLabel; }

// A path without the folder that all are in, as npm's `package/`, and shorter if it is still long.
class FileNames {
 public:
  explicit FileNames(const Report& report) : short_paths_(paths_in(report)) {
    std::optional<std::string_view> top;
    for (const PackageFile& file : report.files) {
      if (is_container(file)) continue;
      const std::string_view own = std::string_view(file.path).substr(0, file.path.find('/') + 1);
      top = !top || top == own ? own : "";
    }
    // With a filter, the others may be in another.
    if (report.filters.empty() && report.files.size() > 2) top_ = top.value_or("");
  }

  std::string_view from_top(std::string_view path) const {
    return path.substr(path.starts_with(top_) ? top_.size() : 0);
  }

  std::string operator()(std::string_view path) const {
    std::string_view end = from_top(path);
    const std::string_view telling = short_paths_(path);
    if (end.size() <= kLongestPath || telling == path) return std::string(end);
    while (end.size() + 4 > kLongestPath && end.find('/') != end.npos)
      end.remove_prefix(end.find('/') + 1);
    // The folder that tells it from its namesakes must not go.
    const std::string cut = fmt::format(".../{}", end);
    const std::string folder = fmt::format("/{}", telling.substr(0, telling.find('/') + 1));
    return cut.find(folder) != cut.npos ? cut : std::string(telling);
  }

 private:
  static std::vector<std::string_view> paths_in(const Report& report) {
    std::vector<std::string_view> paths;
    paths.reserve(report.files.size());
    for (const PackageFile& file : report.files) paths.push_back(file.path);
    return paths;
  }

  ShortPaths short_paths_;
  std::string_view top_;
};

std::string note_of(const PackageFile& file) {
  std::string note = file.status == Status::Added     ? "new"
                     : file.status == Status::Removed ? "gone"
                                                      : "";
  if (!file.old_path.empty()) {
    note = file_name_of(file.old_path) == file_name_of(file.path) ? "moved" : "renamed";
  }
  if (file.unread.empty()) return note;
  return note.empty() ? "not read" : note + ", not read";
}

std::string_view folder_of(std::string_view path) {
  std::size_t end = 0;
  for (int depth = 0; depth < kFolderDepth && path.find('/', end) != path.npos; ++depth) {
    end = path.find('/', end) + 1;
  }
  return path.substr(0, end);
}

// Files on their way to a line.
struct Bundle {
  FileLine line;
  const PackageFile* first = nullptr;
  std::int64_t count = 0;

  void add(const PackageFile& file, const Report& report) {
    if (first == nullptr) first = &file;
    line.note = count == 0 || line.note == note_of(file) ? note_of(file) : "";
    count += is_container(file) ? 0 : 1;
    line.old_size += old_size_of(file, report.measure);
    line.new_size += new_size_of(file, report.measure);
    const Measure beside = measure_beside(report).value_or(report.measure);
    line.old_beside += old_size_of(file, beside);
    line.new_beside += new_size_of(file, beside);
  }

  void add(const Bundle& other) {
    if (first == nullptr) first = other.first;
    count += other.count;
    line.old_size += other.line.old_size;
    line.new_size += other.line.new_size;
    line.old_beside += other.line.old_beside;
    line.new_beside += other.line.new_beside;
  }
};

void add_rest(const Bundle& rest, std::string_view state, std::vector<FileLine>& lines) {
  if (rest.first == nullptr) return;
  FileLine& line = lines.emplace_back(rest.line);
  line.label = rest.count == 0 ? std::string(kContainerLabel)
                               : fmt::format("({} {})", with_commas(rest.count), state);
  line.note.clear();
  line.is_rest = true;
}

}  // namespace

std::optional<Measure> measure_beside(const Report& report) {
  if (report.measure == Measure::Download) return Measure::File;
  if (report.measure != Measure::File || !report.new_build.total(Measure::Download)) return {};
  return Measure::Download;
}

bool is_by_file(const Report& report) {
  return !report.files.empty() && report.by == std::vector{Dimension::Path};
}

std::string files_headline(const Report& report) {
  std::int64_t all = 0;
  std::int64_t changed = 0;
  for (const PackageFile& file : report.files) {
    all += is_container(file) ? 0 : 1;
    changed += file.status == Status::Same ? 0 : 1;
  }
  if (!report.old_build) return counted(all, "file");
  return fmt::format("{} of {} changed", changed == 0 ? "none" : with_commas(changed),
                     counted(all, "file"));
}

std::vector<FileLine> file_lines(const Report& report, std::size_t most) {
  const FileNames name(report);
  std::int64_t whole = 0;
  for (const PackageFile& file : report.files) whole += std::abs(change_of(file, report.measure));
  const bool folds = most != 0 && report.files.size() > most;

  std::vector<Bundle> bundles;
  std::map<std::string_view, Bundle> folders;
  Bundle unchanged;
  Bundle more;
  for (const PackageFile& file : report.files) {
    const std::int64_t weight = std::abs(change_of(file, report.measure));
    const bool is_code = !file.architecture.empty() || !file.unread.empty();
    if (is_container(file) ? weight == 0 : report.old_build && file.status == Status::Same) {
      (report.old_build ? unchanged : more).add(file, report);
    } else if (folds && !is_code && !is_container(file) && weight * kLeastShare < whole &&
               !folder_of(name.from_top(file.path)).empty()) {
      folders[folder_of(name.from_top(file.path))].add(file, report);
    } else {
      bundles.emplace_back().add(file, report);
    }
  }
  for (Bundle& bundle : bundles) bundle.line.label = name(bundle.first->path);
  for (auto& [folder, bundle] : folders) {
    bundle.line.label = bundle.count == 1
                            ? name(bundle.first->path)
                            : fmt::format("{} ({})", folder, counted(bundle.count, "file"));
    bundles.push_back(std::move(bundle));
  }
  std::ranges::stable_sort(bundles, std::greater(), [](const Bundle& it) {
    return std::abs(it.line.new_size - it.line.old_size);
  });

  std::vector<FileLine> lines;
  for (const Bundle& bundle : bundles) {
    if (most == 0 || lines.size() < most) {
      lines.push_back(bundle.line);
    } else {
      more.add(bundle);
    }
  }
  add_rest(more, "more", lines);
  add_rest(unchanged, "unchanged", lines);
  return lines;
}

std::string targets_note(const Report& report, Measure measure) {
  std::map<std::string, std::int64_t> changes;
  // Of each, the status that all its files have.
  std::map<std::string, Status> statuses;
  for (const PackageFile& file : report.files) {
    changes[target_of(file)] += change_of(file, measure);
    Status& status = statuses.try_emplace(target_of(file), file.status).first->second;
    if (status != file.status) status = Status::Changed;
  }
  changes.erase("");
  if (changes.size() < 2) {
    const bool is_filtered = report.new_build.processor.find(',') != std::string::npos;
    return is_filtered ? "The totals add up several architectures, and a device loads one." : "";
  }
  std::vector<std::pair<std::string, std::int64_t>> sorted(changes.begin(), changes.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& it) { return std::abs(it.second); });
  std::vector<std::string> items;
  items.reserve(sorted.size());
  for (const auto& [target, bytes] : sorted) {
    const std::string note = note_of({.status = statuses[target]});
    items.push_back(fmt::format("{} ({}{})", target, note.empty() ? "" : note + ", ",
                                report.old_build ? with_sign(bytes) : with_commas(bytes)));
  }
  return fmt::format("No one device loads all of this. It adds up {}.",
                     listed(items, kMostTargets));
}

std::vector<Reason> reasons_of(const Report& report) {
  const FileNames name(report);
  std::map<std::string_view, std::vector<std::string>> others;
  for (const PackageFile& file : report.files) {
    if (file.like.empty()) continue;
    others[file.like].push_back(
        fmt::format("{} ({})", name(file.path), with_sign(delta_of(file.findings))));
  }
  std::vector<Reason> reasons;
  for (const PackageFile& file : report.files) {
    if (file.findings.empty() || !file.like.empty()) continue;
    const std::vector<std::string>& like = others[file.path];
    reasons.push_back({name(file.path), &file.findings,
                       like.empty() ? "" : fmt::format("The same goes for {}.", listed(like))});
  }
  return reasons;
}

}  // namespace sizediff

#include "report/package/part.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "ledger/package_ledgers.h"

namespace sizediff {
namespace {

using Status = PackageFile::Status;

// Either member may be null.
ListedFile list_file(const PackageMember* before, const PackageMember* after, bool compares) {
  const PackageMember& now = after != nullptr ? *after : *before;
  const PackageMember& poorer = before != nullptr && before->kind > now.kind ? *before : now;
  PackageFile file = {.path = now.path,
                      .architecture = now.architecture,
                      .platform = now.platform,
                      .unread = poorer.unread};
  FindingKind change = FindingKind::Layout;
  if (after == nullptr) {
    file.status = Status::Removed;
    change = FindingKind::FileRemoved;
  } else if (before == nullptr && compares) {
    file.status = Status::Added;
    change = FindingKind::FileAdded;
  } else if (before != nullptr && (before->size != now.size || before->hash != now.hash)) {
    file.status = Status::Changed;
    change = FindingKind::Resized;
  }
  if (before != nullptr && before->path != now.path) file.old_path = before->path;
  return {std::move(file), poorer.kind, change};
}

// Where a package gets its first binary, that is just a new file.
void mark_lone_targets(std::vector<ListedFile>& files, Status alone, FindingKind change) {
  std::set<std::string> others;
  for (const ListedFile& it : files) {
    if (it.file.status != alone && !it.file.architecture.empty()) others.insert(target_of(it.file));
  }
  for (ListedFile& it : files) {
    if (!others.empty() && !it.file.architecture.empty() && !others.contains(target_of(it.file))) {
      it.change = change;
    }
  }
}

std::vector<Index> counting(std::size_t count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

std::string target_of(const PackageFile& file) {
  const bool has_both = !file.platform.empty() && !file.architecture.empty();
  return file.platform + (has_both ? " " : "") + file.architecture;
}

FileList list_files(const Package* old_package, const Package& new_package,
                    std::span<const FilePair> pairs) {
  FileList list = {{}, measures_of(new_package), old_package != nullptr};
  if (list.compares) list.measures.bits &= measures_of(*old_package).bits;
  for (const auto [before, after] : pairs) {
    list.files.push_back(list_file(before == kNoIndex ? nullptr : &old_package->members[before],
                                   after == kNoIndex ? nullptr : &new_package.members[after],
                                   list.compares));
  }
  mark_lone_targets(list.files, Status::Added, FindingKind::ArchitectureAdded);
  mark_lone_targets(list.files, Status::Removed, FindingKind::ArchitectureRemoved);
  list.files.push_back({{std::string(kContainerLabel)}, MemberKind::Plain, FindingKind::Layout});
  return list;
}

Comparison compare_as_files(const Ledger& old_build, const Ledger& new_build, const FileList& list,
                            Index file) {
  Comparison both = {old_build, new_build};
  const bool same = &old_build == &new_build;
  const auto describe = [&](const Ledger& ledger, DiffSide& side, std::vector<FindingKind>& kinds) {
    const auto partners = [&](std::size_t count) {
      return same ? counting(count) : std::vector<Index>(count, kNoIndex);
    };
    side = {partners(ledger.objects.size()), partners(ledger.owners.size())};
    for (const Piece& piece : ledger.pieces) {
      kinds.push_back(list.files[file == kNoIndex ? piece.owner : file].change);
      const Index own = same ? side.match.size() : both.diff.match_count;
      side.match.push_back(file == kNoIndex ? piece.owner : own);
      both.diff.match_count = std::max(both.diff.match_count, side.match.back() + 1);
    }
  };
  describe(old_build, both.diff.old_side, both.old_kinds);
  describe(new_build, both.diff.new_side, both.new_kinds);
  return both;
}

}  // namespace sizediff

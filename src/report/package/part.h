// A package is gone through one binary at a time, so that only one is ever in memory. Tables,
// findings, budgets and the page each take what they need of a part before it goes.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "diff/files.h"
#include "explain/findings/findings.h"
#include "read/image.h"
#include "report/report.h"

namespace sizediff {

struct ListedFile {
  // Without totals and findings.
  PackageFile file;
  // The poorer of its two builds'.
  MemberKind kind = MemberKind::Plain;
  // What its bytes count towards, where they are not looked into.
  FindingKind change = FindingKind::Other;
};

struct FileList {
  // One for each pair of members, and last the container.
  std::vector<ListedFile> files;
  // Those that both packages have.
  MeasureSet measures;
  bool compares = false;
};

// `old_package` is null for `show`.
FileList list_files(const Package* old_package, const Package& new_package,
                    std::span<const FilePair> pairs);

// "Android AArch64"; empty for a file that is no binary.
std::string target_of(const PackageFile& file);

// One binary, or else all that is no binary. Where only one package has the binary, the other's
// ledger is blank.
struct PackagePart {
  // Into FileList::files. kNoIndex for all that is no binary, where a piece's owner is that index.
  Index file = kNoIndex;
  const Ledger& new_build;
  // Null for `show`.
  const Comparison* comparison = nullptr;
  // As BudgetedBuilds::fuller.
  const Ledger* fuller = nullptr;
  // Its ledgers are no outlines.
  bool is_analysed = false;
  // These read the binaries again; null for a snapshot.
  std::function<Image()> read_old_image;
  std::function<Image()> read_new_image;

  bool is_binary() const { return file != kNoIndex; }
  Index file_of(const Piece& piece) const { return is_binary() ? file : piece.owner; }
};

// For ledgers that are not to be matched. A piece counts towards the `change` of its file.
Comparison compare_as_files(const Ledger& old_build, const Ledger& new_build, const FileList& list,
                            Index file);

}  // namespace sizediff

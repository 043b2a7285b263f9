// Loads one package, or two, a part at a time.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/load.h"
#include "api/open_package.h"
#include "report/package/part.h"

namespace sizediff {

class PackageParts {
 public:
  struct Visitor {
    // Whether a binary is to be analysed. Of the others, an outline is made.
    std::function<bool(const PackageFile&)> looks_into;
    // With the warnings about a pair.
    std::function<void(const PackagePart&, std::span<const std::string>)> visit;
  };

  // `old_input` is null for `show`. Lists both and pairs their files. Throws Error.
  PackageParts(const BuildInput* old_input, const BuildInput& new_input);

  const FileList& list() const { return list_; }
  const Package* old_package() const { return old_ ? &old_->package() : nullptr; }
  const Package& new_package() const { return new_->package(); }
  // Null where that package lacks the file.
  const PackageMember* old_member(Index file) const;
  const PackageMember* new_member(Index file) const;

  // The binaries, and then all else. A binary that turns out unreadable becomes an unread file of
  // the list, and the result says why.
  std::vector<std::string> visit(const Visitor& visitor, const Rules& rules, bool quick,
                                 std::span<const Budget> budgets);

 private:
  struct Loaded;
  struct Settings;

  Loaded load(Index file, bool analyses, const Settings& settings) const;
  void visit_binary(Index file, Loaded& loaded, const Settings& settings) const;
  void visit_rest(const Settings& settings) const;

  std::optional<OpenPackage> old_;
  std::optional<OpenPackage> new_;
  std::vector<FilePair> pairs_;
  FileList list_;
};

}  // namespace sizediff

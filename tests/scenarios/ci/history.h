// A git repository as a service keeps it. Each commit adds bytes to the firmware's table, or takes
// some away, so a build's size follows from what was checked out.
#pragma once

#include <string>

#include "support/workspace.h"

namespace sizediff::test {

class History {
 public:
  // `main` has one commit, and a table of 1,000 bytes.
  History();

  // Each of these returns the new commit. A branch that does not exist starts at `main`.
  std::string commit(const std::string& branch, int growth, const std::string& message = "Change");
  std::string add_file(const std::string& branch, const std::string& path, const std::string& text);
  // `target` stays where it is; the result is the branch `into`.
  std::string merge(const std::string& into, const std::string& target, const std::string& source,
                    bool squash = false);

  // What `git ARGUMENTS` prints, without the last line break.
  std::string git(const std::string& arguments) const;
  // As Workspace::run.
  Outcome run(const std::string& command) const { return origin_.run(command); }

  // Makes a fresh clone of depth 1 in `folder`, as both services do, and links app.elf there.
  void build(const Workspace& folder, const std::string& commit) const;

 private:
  std::string commit_file(const std::string& branch, const std::string& path,
                          const std::string& text, const std::string& message);

  Workspace origin_;
  int changes_ = 0;
};

}  // namespace sizediff::test

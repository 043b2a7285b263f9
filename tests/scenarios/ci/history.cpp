#include "history.h"

#include <fmt/format.h>

#include "firmware.h"

namespace sizediff::test {

History::History() {
  origin_.write("sizes/0", "1000\n");
  origin_.must_run(
      "git init -q -b main && git config user.name test && git config user.email test@example.org "
      "&& "
      "git config uploadpack.allowFilter true && git add sizes && git commit -q -m Start");
}

std::string History::commit(const std::string& branch, int growth, const std::string& message) {
  return commit_file(branch, fmt::format("sizes/{}", ++changes_), fmt::format("{}\n", growth),
                     message);
}

std::string History::add_file(const std::string& branch, const std::string& path,
                              const std::string& text) {
  return commit_file(branch, path, text, "Configure");
}

std::string History::commit_file(const std::string& branch, const std::string& path,
                                 const std::string& text, const std::string& message) {
  origin_.must_run(fmt::format("git switch -q {0} || git switch -q -c {0} main", branch));
  origin_.write(path, text);
  return git(fmt::format("add {} && git commit -q --cleanup=verbatim -m {} && git rev-parse HEAD",
                         path, shell_quoted(message)));
}

std::string History::merge(const std::string& into, const std::string& target,
                           const std::string& source, bool squash) {
  return git(
      fmt::format("switch -q -C {} {} && git merge -q --no-commit {} {} >&2 && git commit -q -m "
                  "Merge && git rev-parse HEAD",
                  into, target, squash ? "--squash" : "--no-ff", source));
}

std::string History::git(const std::string& arguments) const {
  std::string out = origin_.must_run("git " + arguments);
  if (out.ends_with('\n')) out.pop_back();
  return out;
}

void History::build(const Workspace& folder, const std::string& commit) const {
  const std::string size = folder.must_run(fmt::format(
      "rm -rf .git sizes && git init -q && git remote add origin {} && git fetch -q --depth=1 "
      "origin {} && "
      "git checkout -q -f FETCH_HEAD && awk '{{ sum += $1 }} END {{ print sum }}' sizes/*",
      shell_quoted("file://" + origin_.path("")), commit));
  link_firmware(folder, "app", std::stoi(size));
}

}  // namespace sizediff::test

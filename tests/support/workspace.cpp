#include "support/workspace.h"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/input_file.h"
#include "support/locations.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

// NOLINTNEXTLINE(bugprone-command-processor): the tests are written as shell commands.
int run_shell(const std::string& line) { return std::system(line.c_str()); }

}  // namespace

bool has_program(const std::string& name) {
  if (run_shell(fmt::format("command -v {} >/dev/null", shell_quoted(name))) == 0) return true;
  report_skipped(name + " is not installed");
  return false;
}

std::string shell_quoted(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

Workspace::Workspace() : folder_(std::filesystem::temp_directory_path() / "sizediff-test-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Workspace::path(const std::string& name) const {
  return std::filesystem::path(folder_) / name;
}

std::string Workspace::write(const std::string& name, std::string_view contents) const {
  const std::filesystem::path file = path(name);
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string Workspace::read(const std::string& name) const {
  return std::string(InputFile::open(path(name)).text());
}

Outcome Workspace::run(const std::string& command) const {
  const std::string line =
      fmt::format("cd {} && PATH={}:\"$PATH\" bash -o pipefail -c {} </dev/null >.stdout 2>.stderr",
                  shell_quoted(folder_), shell_quoted(build_path("")), shell_quoted(command));
  const int status = run_shell(line);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read(".stdout"),
          read(".stderr")};
}

std::string Workspace::must_run(const std::string& command) const {
  const Outcome outcome = run(command);
  // Not an assertion, so that a test which only runs commands has checked nothing.
  if (outcome.status != 0) FAIL(command, "\nexits with ", outcome.status, "\n", outcome.err);
  return outcome.out;
}

std::string Workspace::warnings_of(const std::string& command) const {
  return must_run("{ " + command + "; } 2>&1 >/dev/null");
}

std::int64_t Workspace::number(const std::string& command) const {
  return std::stoll(must_run(command));
}

std::int64_t load_by_size(const Workspace& work, const std::string& elf) {
  return work.number("size " + shell_quoted(elf) + " | awk 'NR == 2 {print $1 + $2}'");
}

void check_outcome(const Outcome& outcome, int status, const std::string& words) {
  INFO(outcome.out, outcome.err);
  CHECK(outcome.status == status);
  CHECK(has(outcome.out + outcome.err, words));
}

nlohmann::json Workspace::report(const std::string& arguments) const {
  return nlohmann::json::parse(must_run("sizediff " + arguments + " --format json"));
}

}  // namespace sizediff::test

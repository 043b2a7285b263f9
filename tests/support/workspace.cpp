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
  INFO(command, "\n", outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

nlohmann::json Workspace::report(const std::string& arguments) const {
  return nlohmann::json::parse(must_run("sizediff " + arguments + " --format json"));
}

}  // namespace sizediff::test

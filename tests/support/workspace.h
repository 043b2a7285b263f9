// A temporary folder in which a test writes files and runs compilers, binutils and sizediff.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace sizediff::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Whether a program is on the PATH. Where it is not, says that the test is skipped.
bool has_program(const std::string& name);

// `text` as one word of a shell command.
std::string shell_quoted(std::string_view text);

class Workspace {
 public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string path(const std::string& name) const;
  // Makes the folders too, and returns the path.
  std::string write(const std::string& name, std::string_view contents) const;
  std::string read(const std::string& name) const;

  // Runs a bash command in the folder, with the built sizediff first on the PATH.
  Outcome run(const std::string& command) const;
  // As run, but the test fails unless the status is 0. Returns standard output.
  std::string must_run(const std::string& command) const;
  // As must_run, but returns standard error.
  std::string warnings_of(const std::string& command) const;
  // As must_run, for a command that prints a number.
  std::int64_t number(const std::string& command) const;
  // What `sizediff ARGUMENTS --format json` prints; it must succeed.
  nlohmann::json report(const std::string& arguments) const;

 private:
  std::string folder_;
};

// Text and data, by `size`.
std::int64_t load_by_size(const Workspace& work, const std::string& elf);

// The words may be in either output.
void check_outcome(const Outcome& outcome, int status, const std::string& words);

}  // namespace sizediff::test

#include <fmt/format.h>

#include <csignal>
#include <new>

#include "cli/commands.h"
#include "cli/console.h"
#include "sizediff/error.h"

namespace sizediff {
namespace {

struct Command {
  const char* name;
  const char* summary;
  ExitStatus (*run)(CommandLine&);
};

constexpr Command kCommands[] = {
    {"show", "Shows what one build is made of", run_show},
    {"snapshot", "Stores an analysed build, to stand in for it later", run_snapshot},
    {"comment", "Posts reports on a pull request or merge request", run_comment},
};

ExitStatus dispatch(const std::vector<std::string>& words) {
  std::string others = "Other commands, each with its own --help:\n";
  for (const Command& command : kCommands) {
    if (!words.empty() && words[0] == command.name) {
      CommandLine line("sizediff " + words[0], std::string(command.summary) + ".",
                       {words.begin() + 1, words.end()});
      return command.run(line);
    }
    others += fmt::format("  sizediff {:<15}{}\n", command.name, command.summary);
  }
  CommandLine line("sizediff", "Explains how much a binary grew, where, and why.", words);
  line.footer(others);
  return run_compare(line);
}

}  // namespace
}  // namespace sizediff

int main(int argc, char** argv) {
  using namespace sizediff;
  // A write past the limit on file size is to fail like any other, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(dispatch({argv + 1, argv + argc}));
  } catch (const Error& error) {
    print_message(error.what());
  } catch (const std::bad_alloc&) {
    print_message("out of memory. --quick and --jobs 1 each need less.");
  } catch (const std::exception& error) {
    print_message(fmt::format("internal error: {}", error.what()));
  }
  return static_cast<int>(ExitStatus::BadInput);
}

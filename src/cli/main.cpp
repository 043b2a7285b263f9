#include <fmt/format.h>

#include <csignal>
#include <new>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/input_watch.h"
#include "sizediff/error.h"

namespace sizediff {
namespace {

ExitStatus dispatch(std::vector<std::string> words) {
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::string others = "Other commands, each with its own --help:\n";
  for (const Command& command : kCommands) {
    if (!words.empty() && words[0] == command.name) {
      CommandLine line("sizediff " + words[0], std::string(command.summary) + ".",
                       {words.begin() + 1, words.end()});
      return command.run(line);
    }
    others += fmt::format("  sizediff {:<15}{}\n", command.name, command.summary);
  }
  CommandLine line(kCompare.name, std::string(kCompare.summary) + ".", words);
  line.footer(others);
  return kCompare.run(line);
}

}  // namespace
}  // namespace sizediff

int main(int argc, char** argv) {
  using namespace sizediff;
  // A write past the limit on file size is to fail like any other, and not end the process.
  std::signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
  // Each stage frees large tables, which glibc would otherwise learn to keep.
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
#endif
  watch_inputs();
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

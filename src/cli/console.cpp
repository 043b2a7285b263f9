#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/environment.h"
#include "base/prose.h"
#include "cli/output_file.h"

namespace sizediff {
namespace {

constexpr long kNarrowest = 20;
constexpr long kWidest = 10000;

}  // namespace

Terminal terminal_for(const std::string& path) {
  Terminal terminal;
  const bool on_screen = is_standard_output(path) && isatty(STDOUT_FILENO) != 0;
  terminal.colour =
      on_screen && environment({"NO_COLOR"}).empty() && environment({"TERM"}) != "dumb";
  long columns = std::strtol(environment({"COLUMNS"}).c_str(), nullptr, 10);
  winsize window = {};
  if (columns <= 0 && on_screen && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0) {
    columns = window.ws_col;
  }
  if (columns > 0) terminal.width = std::clamp(columns, kNarrowest, kWidest);
  return terminal;
}

void print_message(std::string_view message) {
  std::string text = "sizediff: ";
  while (!message.empty()) {
    const std::string_view line = message.substr(0, message.find('\n'));
    text += printable(line) + '\n';
    message.remove_prefix(std::min(line.size() + 1, message.size()));
  }
  std::fputs(text.c_str(), stderr);
}

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_message("warning: " + printable(warning));
}

}  // namespace sizediff

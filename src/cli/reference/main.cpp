// Run by the build: writes the manual page and the completions into the current folder.
#include "cli/commands.h"
#include "cli/output_file.h"
#include "cli/reference/reference.h"

namespace sizediff {
namespace {

Usage usage_of(const std::string& name, const Command& command) {
  CommandLine line(name, command.summary);
  command.run(line);
  return line.usage();
}

}  // namespace
}  // namespace sizediff

int main() {
  using namespace sizediff;
  std::vector<Usage> usages = {usage_of(kCompare.name, kCompare)};
  for (const Command& command : kCommands) {
    usages.push_back(usage_of(std::string("sizediff ") + command.name, command));
  }
  write_output("sizediff.1", manual_page(usages));
  write_output("sizediff.bash", bash_completion(usages));
  write_output("_sizediff", zsh_completion(usages));
  write_output("sizediff.fish", fish_completion(usages));
}

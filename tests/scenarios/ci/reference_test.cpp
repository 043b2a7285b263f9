#include <doctest/doctest.h>
#include <fmt/format.h>

#include <functional>

#include "firmware.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

// Checks that `offered(command)` names each long option that the command's --help lists.
void check_every_option(const Workspace& folder,
                        const std::function<std::string(const std::string&)>& offered) {
  std::vector<std::string> commands = lines_of(folder.must_run(
      R"(sizediff --help | sed -n '/^Other commands/,/^$/s/^  sizediff \([a-z]*\) .*/\1/p')"));
  REQUIRE(commands.size() >= 3);
  commands.emplace_back("");
  for (const std::string& command : commands) {
    const std::string text = offered(command);
    const std::vector<std::string> options = lines_of(folder.must_run(fmt::format(
        R"(sizediff {} --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')", command)));
    REQUIRE(options.size() >= 4);
    for (const std::string& option : options) CHECK_MESSAGE(has(text, option), command, option);
  }
}

std::string generated(const std::string& name) { return shell_quoted(build_path("share/" + name)); }

TEST_CASE("the manual page is sound, and names every option that --help does") {
  if (!has_program("groff")) return;
  const Workspace folder;
  const Outcome page = folder.run("groff -man -ww -Tascii -P-cbou " + generated("sizediff.1"));
  CHECK(page.err == "");
  check_every_option(folder, [&](const std::string&) { return page.out; });
}

TEST_CASE("bash completes every option that --help names, and the values of --by") {
  const Workspace folder;
  const auto complete = [&](const std::string& command, const std::string& last_two) {
    return folder.must_run(fmt::format(
        "source {0}; COMP_WORDS=(sizediff {1} x x); COMP_CWORD=3; _sizediff sizediff {2}; "
        "echo \"${{COMPREPLY[@]}}\"",
        generated("sizediff.bash"), command, last_two));
  };
  check_every_option(folder, [&](const std::string& command) { return complete(command, "-- x"); });
  CHECK(complete("show", "operator,dt --by") == "operator,dtype\n");
}

TEST_CASE("zsh is given every option that --help names") {
  if (!has_program("zsh")) return;
  const Workspace folder;
  check_every_option(folder, [&](const std::string& command) {
    return folder.must_run(
        fmt::format("zsh -fc '_arguments() {{ print -l $@ }}; words=(sizediff {} x); source $0' {}",
                    command, generated("_sizediff")));
  });
}

TEST_CASE("fish completes every option that --help names") {
  if (!has_program("fish")) return;
  const Workspace folder;
  check_every_option(folder, [&](const std::string& command) {
    return folder.must_run(
        fmt::format("HOME=$PWD fish -c \"source {}; complete -C 'sizediff {} --'\"",
                    generated("sizediff.fish"), command));
  });
}

}  // namespace
}  // namespace sizediff::test

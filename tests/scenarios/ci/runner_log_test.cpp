// GitHub's runner obeys a line that starts with "::" after blanks, or holds "##[" anywhere.
#include <doctest/doctest.h>

#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

TEST_CASE("no name reaches a CI runner's log as a command") {
  const Workspace folder;
  folder.write("old.c", "int main() {}");
  folder.write("new.c", R"(
    #include <stdio.h>
    char one[900] = {1}, two[800] = {1}, three[700] = {1};
    #define TEXT "##[error]from a string literal, which two share so that it has a row"
    void say(void) { puts(TEXT); }
    int main(int count) {
      puts(TEXT);
      return one[count] + two[count] + three[count];
    })");
  folder.write("budget.yaml", "forbid: [{symbol: '*error*'}]");
  folder.must_run(
      "gcc -w old.c -o old.elf && gcc -w new.c -o new.elf && objcopy new.elf "
      "--redefine-sym 'one=::error::all is lost' --redefine-sym 'two=  ::warning::indented' "
      "--redefine-sym 'three=a name that is so long that it wraps ::error::a ::error::b "
      "::error::c'");
  for (const std::string command :
       {"sizediff old.elf new.elf --by symbol", "sizediff show new.elf --by section,symbol",
        "COLUMNS=40 sizediff old.elf new.elf --budget budget.yaml",
        "sizediff old.elf new.elf --budget budget.yaml -o report.json",
        "sizediff comment report.json --dry-run", "sizediff show new.elf --by symbol --format csv",
        "sizediff show new.elf --by symbol --format json", "sizediff why new.elf '*all is lost'",
        "sizediff why new.elf main", "sizediff why new.elf '*error*'",
        "sizediff show $'absent\\n ::error::x ##[error]y'"}) {
    CAPTURE(command);
    const Outcome outcome = folder.run(command);
    CHECK(has(outcome.out + outcome.err, "error"));
    for (const std::string& line : lines_of(outcome.out + outcome.err)) {
      CAPTURE(line);
      CHECK_FALSE(
          line.substr(std::min(line.find_first_not_of(' '), line.size())).starts_with("::"));
      CHECK_FALSE(has(line, "##["));
    }
  }
  CHECK(has(folder.report("show new.elf --by symbol").dump(), "##[error]from"));
}

}  // namespace
}  // namespace sizediff::test

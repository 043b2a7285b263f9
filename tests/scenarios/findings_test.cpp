#include <doctest/doctest.h>
#include <fmt/format.h>

#include "scenarios/json_report.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

std::int64_t delta_of(const Json& report, const std::string& kind) {
  return finding_of(report, kind)["delta"];
}

bool says(const Json& report, const std::string& kind, const std::string& words) {
  return finding_of(report, kind).dump().find(words) != std::string::npos;
}

// One C program, built in old/ and, with NEW defined, in new/. Assembly plants known sizes.
struct Program : Workspace {
  Json compare(const std::string& source, const std::string& old_inputs = "",
               const std::string& new_inputs = "") const {
    write("main.c", R"(#define NOPS(n) __asm__ volatile(".fill " #n ", 1, 0x90")
                       #define KEPT __attribute__((noinline, used))
                       )" +
                        source);
    const auto build = [&](const std::string& folder, const std::string& words) {
      must_run(
          fmt::format("mkdir -p {0}; cc -Os -ffunction-sections -fno-asynchronous-unwind-tables "
                      "main.c {1} -o {0}/a.elf -Wl,-Map={0}/a.map",
                      folder, words));
    };
    build("old", old_inputs);
    build("new", "-DNEW " + new_inputs);
    return report("old/a.elf new/a.elf");
  }
};

Json compare_fixtures(const std::string& before, const std::string& after) {
  return Workspace().report(shell_quoted(build_fixture(before).elf) + " " +
                            shell_quoted(build_fixture(after).elf));
}

TEST_CASE_FIXTURE(Program, "symbols that come, go and grow are each told apart") {
  const Json report = compare(R"(
#ifdef NEW
const char fresh[3000] = {1};
KEPT void work(void) { NOPS(700); }
#else
const char stale[500] = {2};
KEPT void work(void) { NOPS(200); }
#endif
int main(void) { work(); })");
  CHECK(delta_of(report, "symbols-added") == 3000);
  CHECK(delta_of(report, "symbols-removed") == -500);
  CHECK(delta_of(report, "resized") == 500);
  CHECK(says(report, "symbols-added", "fresh"));
  CHECK(says(report, "resized", "work"));
}

TEST_CASE_FIXTURE(Program, "renaming functions and their callers is no finding") {
  const Json report = compare(R"(
#ifdef NEW
#define leaf other_leaf
#define caller other_caller
#endif
KEPT void leaf(void) { NOPS(300); }
KEPT void caller(void) { leaf(); NOPS(400); }
int main(void) { caller(); })");
  CHECK(report["findings"] == Json::array());
}

TEST_CASE_FIXTURE(Program, "stripped programs are matched by content") {
  const std::string flags = "-s -fasynchronous-unwind-tables";
  compare(R"(
#ifdef NEW
KEPT void fresh(void) { NOPS(3000); }
#endif
KEPT void one(void) { NOPS(500); }
KEPT void two(void) { NOPS(900); }
int main(void) { one(); two(); })",
          flags, flags);
  must_run("rm old/a.map new/a.map");
  const Json stripped = report("old/a.elf new/a.elf");
  CHECK(delta_of(stripped, "symbols-added") == doctest::Approx(3000).epsilon(0.02));
  CHECK(delta_of(stripped, "symbols-removed") == 0);
}

TEST_CASE_FIXTURE(Program, "a library comes with the call that pulls it in") {
  write("format.c", "extern const char digits[]; int format(int i) { return digits[i]; }");
  write("digits.c", "const char digits[18000] = {1};");
  must_run(
      "cc -Os -fno-asynchronous-unwind-tables -c format.c digits.c; ar rc libf.a format.o "
      "digits.o");
  const Json added = compare(R"(
int format(int);
int main(int count) {
#ifdef NEW
  count = format(count) + 1;
#endif
  return count;
})",
                             "libf.a", "libf.a");
  const std::int64_t size = std::stoll(must_run("size -t libf.a | awk 'END {print $1}'"));
  CHECK(delta_of(added, "library-added") == size);
  CHECK(says(added, "library-added", "2 objects of libf.a; one call to format in main"));
  CHECK(says(added, "library-added", "main -> format -> digits"));
  CHECK(delta_of(report("new/a.elf old/a.elf"), "library-removed") == -size);
  CHECK(says(report("old/a.map new/a.map"), "library-added", "the use of format"));
}

TEST_CASE_FIXTURE(Program, "a check that aborts is an error path, with its message") {
  const std::string message(400, 'm');
  const Json report = compare(R"(
#include <stdio.h>
#include <stdlib.h>
int main(int count) {
  if (count == 9) { puts("nine"); abort(); }
#ifdef NEW
  if (count == 5) { NOPS(1000); puts(")" +
                              message + R"("); abort(); }
#endif
  return 0;
})");
  CHECK(delta_of(report, "error-paths") == doctest::Approx(1401).epsilon(0.03));
}

TEST_CASE_FIXTURE(Program, "further copies of a function are duplicates, and alignment is layout") {
  const Json report = compare(R"(
#ifdef NEW
KEPT void second(void) { NOPS(600); }
KEPT __attribute__((aligned(2048))) void third(void) { NOPS(600); }
#endif
KEPT void first(void) { NOPS(600); }
int main(void) { first(); })");
  const std::int64_t size =
      std::stoll(must_run("nm -S new/a.elf | awk '/ first$/ {print $2}'"), nullptr, 16);
  CHECK(delta_of(report, "duplicates") == 2 * size);
  CHECK(delta_of(report, "layout") > 0);
  CHECK(report["findings"].size() == 2);
}

TEST_CASE("an operator that one build registers is added, with all that only it uses") {
  const std::string one = "OPERATORS=relu.out";
  const std::string two = "OPERATORS='relu.out mm.out'";
  const Json added = compare_fixtures(one, two);
  CHECK(added["findings"][0]["kind"] == "operator-added");
  CHECK(says(added, "operator-added", "mm.out"));
  CHECK(delta_of(added, "operator-added") > 0.9 * added["delta"].get<double>());
  CHECK(delta_of(compare_fixtures(two, one), "operator-removed") ==
        -delta_of(added, "operator-added"));
}

TEST_CASE("a dtype that folded selection drops is gone, and no other is") {
  const std::string selected =
      "OPERATORS=relu.out SELECT_DTYPES=1 FOLD_SELECTION=1 DTYPES=relu.out=";
  const Json removed = compare_fixtures(selected + "Int,Float,Double", selected + "Int,Float");
  CHECK(says(removed, "dtype-removed", "1 dtype case is gone: float64"));
  CHECK(delta_of(removed, "dtype-added") == 0);
  CHECK(delta_of(compare_fixtures(selected + "Int,Float", selected + "Int,Float,Double"),
                 "dtype-added") == -delta_of(removed, "dtype-removed"));
}

TEST_CASE(
    "dtype selection grows the demo by error paths and duplicates, and nothing comes or goes") {
  const Json report = compare_fixtures("", "SELECT_DTYPES=1");
  CHECK(2 * (delta_of(report, "error-paths") + delta_of(report, "duplicates")) > report["delta"]);
  // Which of the two leads depends on the compiler.
  const Json& first = report["findings"][0]["kind"];
  CHECK((first == "error-paths" || first == "duplicates"));
  CHECK(says(report, "error-paths", "not selected for operator"));
  CHECK(says(report, "duplicates", "one per operator"));
  for (const std::string what : {"operator", "library", "dtype"}) {
    CHECK(delta_of(report, what + "-added") == 0);
    CHECK(delta_of(report, what + "-removed") == 0);
  }
}

}  // namespace
}  // namespace sizediff::test

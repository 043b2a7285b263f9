#include <doctest/doctest.h>
#include <fmt/format.h>

#include "small_app.h"
#include "support/fixture.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using namespace std::string_literals;

class GatedApp : public SmallApp {
 public:
  // `list` is "budgets" or "forbid", and `keys` those of its one entry.
  Outcome gate(const std::string& list, const std::string& keys,
               const std::string& builds = "old new") const {
    write("budget.yaml", fmt::format("{}: [{{{}}}]\n", list, keys));
    return run("sizediff " + builds + " --budget budget.yaml");
  }
  int limit(const std::string& keys) const { return gate("budgets", keys).status; }
  int forbid(const std::string& keys) const { return gate("forbid", keys).status; }
};

TEST_CASE("a limit on a package is on the sum of the files that it names") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  CHECK(app.limit("path: 'assets/*', max_growth: 3500") == 0);
  CHECK(app.limit("path: 'assets/*', max_growth: 3499") == 1);
  const std::int64_t arm = app.number("cat new/jni/arm64-v8a/* | wc -c");
  CHECK(app.limit(fmt::format("architecture: arm64-v8a, max_size: {}", arm)) == 0);
  CHECK(app.limit(fmt::format("architecture: AArch64, max_size: {}", arm - 1)) == 1);
  CHECK(app.limit("symbol: lookup_table, max_size: 30000") == 1);
  CHECK(app.limit("symbol: lookup_table, architecture: x86_64, max_size: 30000") == 0);
  CHECK(has(app.gate("budgets", "path: x86_64/libcore.so, max_growth: 100").out, "lookup_table"));

  app.pack("old", "old.aar");
  app.pack("new", "new.aar");
  const std::int64_t growth = app.number("wc -c <new.aar") - app.number("wc -c <old.aar");
  const std::string command = "sizediff old.aar new.aar --measure download --max-growth ";
  CHECK(app.run(command + std::to_string(growth)).status == 0);
  CHECK(app.run(command + std::to_string(growth - 1)).status == 1);
}

TEST_CASE("a file that is no binary counts towards a package's limit unless the measure says not") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  app.write("new/assets/video", std::string(1'000'000, 'v'));
  CHECK(app.run("sizediff old new --max-growth 500k").status == 1);
  CHECK(app.limit("max_size: 500k") == 1);
  CHECK(app.limit("max_size: 500k, measure: load") == 0);
}

TEST_CASE("what is forbidden is found in any of a package's binaries, changed or not") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  const Outcome import = app.gate("forbid", "symbol: outside");
  CHECK(import.status == 1);
  CHECK(has(import.out, "jni/arm64-v8a/libsame.so"));
  CHECK(app.forbid("symbol: outside, path: libsame.so") == 1);
  CHECK(app.forbid("symbol: outside, architecture: arm64") == 1);
  CHECK(app.forbid("symbol: outside, architecture: x86_64") == 0);
  CHECK(app.forbid("symbol: outside, path: libcore.so") == 0);
  CHECK(app.forbid("symbol: absent") == 0);
  CHECK(app.forbid("architecture: x86_64") == 1);
  CHECK(app.forbid("architecture: x86") == 0);
  CHECK(app.forbid("path: '*.key'") == 0);
  app.write("new/empty.key", "");
  CHECK(app.forbid("path: '*.key'") == 1);
}

TEST_CASE("a budget that names no file or architecture is a mistake") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  CHECK(app.limit("path: libcor.so, max_size: 1M") == 2);
  CHECK(app.forbid("path: libcor.so, symbol: first") == 2);
  CHECK(app.forbid("architecture: amd46") == 2);
  CHECK(app.limit("measure: download, max_size: 1M") == 2);
  CHECK(app.gate("forbid", "path: libcore.so, symbol: first", "show new/jni/x86_64/libcore.so")
            .status == 2);
}

TEST_CASE("a file that cannot be looked into lets no budget on code pass") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  app.pack("new", "whole.zip");
  app.write("apple", "\xcf\xfa\xed\xfe\x0c\0\0\x01"s + std::string(5000, 'x'));
  app.link("x86_64", "core.c", "mapped.so", "-DNEW -Wl,-Map=stale.map");
  for (const std::string command :
       {"head -c 900 old/jni/x86_64/libcore.so >new/odd", "head -c 900 whole.zip >new/odd",
        "ln -s ../old/jni new/odd",
        "cp old/jni/x86_64/libcore.so new/odd && cp stale.map new/odd.map", "cp apple new/odd"}) {
    INFO(command);
    app.must_run("rm -f new/odd* && " + command);
    const Outcome outcome = app.gate("forbid", "symbol: absent");
    CHECK(outcome.status == 2);
    CHECK(has(outcome.err, "odd"));
    CHECK(app.limit("measure: load, max_size: 1M") == 2);
    CHECK(app.run("sizediff old new --measure load --max-growth 1M").status == 2);
    CHECK(app.forbid("symbol: absent, path: libcore.so") == 0);
    CHECK(app.limit("measure: file, max_size: 1M") == 0);
    CHECK(app.forbid("symbol: outside") == 1);
  }
}

TEST_CASE("a stripped binary in a package proves no more than it does alone") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  app.write("static.c",
            "__attribute__((noinline)) static int secret(int x) { return x * x; }\n"
            "int open(int x) { return secret(x) + 1; }");
  app.link("x86_64", "static.c", "new/libstatic.so", "-s");
  CHECK(app.forbid("symbol: secret") == 2);
  CHECK(app.limit("symbol: secret, max_size: 1") == 2);
}

TEST_CASE("a budget on an operator passes over the libraries that are no runtime") {
  if (!SmallApp::is_possible()) return;
  const GatedApp app;
  CHECK(app.forbid("operator: aten::absent.out") == 2);
  app.must_run(fmt::format("tee <{} >old/runner new/runner",
                           shell_quoted(build_fixture("OPERATORS='add.out relu.out'").elf)));
  CHECK(app.forbid("operator: aten::absent.out") == 0);
  CHECK(app.forbid("operator: aten::relu.out") == 1);
  CHECK(app.limit("operator: aten::relu.out, max_size: 1M") == 0);
  CHECK(app.limit("operator: aten::relu.out, max_size: 10") == 1);
}

TEST_CASE("a limit on a region holds for each program of a folder") {
  const Workspace work;
  work.write("board.ld",
             "MEMORY { FLASH : ORIGIN = 0x1000, LENGTH = 10000 }\n"
             "SECTIONS { .rodata : { *(.rodata*) } >FLASH /DISCARD/ : { *(*) } }");
  work.must_run(
      "mkdir out && for size in 3000 6000; do echo \"const char table[$size] = {1};\" | "
      "gcc -xc -c - -o t.o && ld -T board.ld t.o -o out/$size.elf -Map=out/$size.map; done");
  const auto gate = [&](const std::string& limit) {
    work.write("budget.yaml", "budgets: [{region: FLASH, max_size: " + limit + "}]");
    return work.run("sizediff show out --budget budget.yaml");
  };
  CHECK(gate("60%").status == 0);
  CHECK(gate("59%").status == 1);
  CHECK(has(gate("59%").out, "In 6000.elf, region FLASH is 6,000 bytes"));
  work.must_run("rm out/6000.map");
  CHECK(gate("59%").status == 2);
}

}  // namespace
}  // namespace sizediff::test

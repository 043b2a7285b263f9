#include <doctest/doctest.h>

#include "scenarios/labels/small_runtime.h"
#include "support/locations.h"

#ifdef __x86_64__

using namespace sizediff::test;

namespace {

void check_error_bytes(const std::string& kernels, std::int64_t error, std::int64_t compute) {
  for (const std::string& compiler : compilers_and_levels()) {
    CAPTURE(compiler);
    const SmallRuntime build(compiler, kernels);
    CHECK(is_about(build.bytes({"operator=aten::add.out", "role=error", "content=code"}), error));
    CHECK(
        is_about(build.bytes({"operator=aten::add.out", "role=compute", "content=code"}), compute));
  }
}

}  // namespace

TEST_CASE("blocks that end in an abort, a trap or a throw are error paths") {
  check_error_bytes(R"(
    KERNEL(add_out) {
      if (in.size < 0) { PLANT(1000); runtime_abort(); }
      if (out.size < 0) { PLANT(2000); __builtin_trap(); }
      if (in.rank > 9) { PLANT(4000); throw 1; }
      PLANT(8000);
    })",
                    7000, 8000);
}

TEST_CASE("logging an error or storing its code is an error path, and logging news is not") {
  check_error_bytes(R"(
    KERNEL(add_out) {
      if (in.size < 0) { PLANT(1000); logf(2, "negative"); return; }
      if (out.size < 0) { PLANT(2000); context.error = 0x12; return; }
      if (in.rank > 9) { PLANT(4000); logf(1, "a large tensor"); }
    })",
                    3000, 4000);
}

TEST_CASE("a helper that only error paths call is one, and one that also does work is not") {
  check_error_bytes(R"(
    OPAQUE void describe() { PLANT(1000); }
    OPAQUE void tidy() { PLANT(2000); }
    static __attribute__((noinline)) void give_up() { PLANT(4000); describe(); tidy(); runtime_abort(); }
    KERNEL(add_out) {
      if (in.size < 0) { PLANT(8000); give_up(); }
      tidy();
    })",
                    13000, 2000);
}

TEST_CASE("a landing pad is an error path") {
  check_error_bytes(R"(
    OPAQUE void work(Tensor& t) { if (t.size < 0) throw 1; }
    KERNEL(add_out) {
      try { work(in); PLANT(1000); } catch (...) { PLANT(4000); }
    })",
                    4000, 1000);
}

TEST_CASE("all of a handler is an error path in a stripped file too") {
  const Workspace workspace;
  workspace.write("a.cpp", R"(
    __attribute__((noinline, weak)) void work(int count) { if (count > 5) throw count; }
    int main(int count, char** words) {
      try { work(count); } catch (int) { if (words[1]) asm volatile(".fill 3000, 1, 0xf8"); }
    })");
  workspace.must_run("g++ -O2 -fno-reorder-blocks-and-partition -s a.cpp -o a.elf");
  const nlohmann::json rows =
      workspace.report("show a.elf --by role --filter content=code")["rows"];
  CHECK(rows[0]["role"] == "error");
  CHECK(rows[0]["bytes"] >= 3000);
}

TEST_CASE("a string that only an abort path uses counts as an error path") {
  const std::string only_error(3000, 'e');
  const std::string also_news(5000, 'n');
  const SmallRuntime build("g++ -O2", "KERNEL(add_out) { const char* both = \"" + also_news +
                                          "\"; logf(1, both); if (in.size) return; logf(3, \"" +
                                          only_error + "\", both); runtime_abort(); }");
  CHECK(build.bytes({"role=error", "content=string"}) == 3001);
  CHECK(build.bytes({"operator=aten::add.out", "role=compute", "content=string"}) == 5001);
}

TEST_CASE("a program that ends in a trap or an endless loop is no error path") {
  const Workspace workspace;
  workspace.write("a.c", R"(
    volatile int input;
    __attribute__((noinline)) void work(void) { asm volatile(".fill 5000, 1, 0xf8"); }
    __attribute__((noinline)) void serve(void) {
      for (;;) { work(); if (input) { asm volatile(".fill 1000, 1, 0xf8"); __builtin_trap(); } }
    }
    void _start(void) { work(); if (input) serve(); __builtin_trap(); })");
  workspace.must_run("gcc -O2 -nostdlib -static a.c -o a.elf");
  const nlohmann::json rows =
      workspace.report("show a.elf --by role --filter content=code")["rows"];
  REQUIRE(rows.size() == 2);
  CHECK(rows[0]["role"] == "[none]");
  CHECK(is_about(rows[0]["bytes"], 5000));
  CHECK(is_about(rows[1]["bytes"], 1000));
}

#else

TEST_CASE("error paths of each shape are found") {
  sizediff::test::report_skipped("these tests are written in x86 instructions");
}

#endif

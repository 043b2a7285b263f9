#include <doctest/doctest.h>

#include <map>

#include "support/locations.h"
#include "support/workspace.h"

#ifdef __x86_64__

using namespace sizediff::test;

namespace {

using Sizes = std::map<std::string, std::int64_t>;

Sizes symbol_sizes(const Workspace& workspace, const std::string& arguments) {
  Sizes sizes;
  const nlohmann::json report = workspace.report("show " + arguments + " --by symbol");
  for (const nlohmann::json& row : report["rows"]) sizes[row["symbol"]] = row["bytes"];
  return sizes;
}

Sizes assembled(const std::string& source) {
  const Workspace workspace;
  workspace.write(
      "a.s", ".globl _start\n.type _start, @function\n_start: ret\n.size _start, 1\n" + source);
  workspace.must_run("gcc -nostdlib -static -Wl,--build-id=none a.s -o a.elf");
  return symbol_sizes(workspace, "a.elf");
}

}  // namespace

TEST_CASE("aliases are counted once, under the same name in any order") {
  const std::string body = ".fill 100, 1, 0xf8\n.size strong, 100\n.size alias, 100\n";
  for (const char* names : {".globl strong\n.weak alias\nstrong:\nalias:\n",
                            ".weak alias\n.globl strong\nalias:\nstrong:\n"}) {
    CHECK(assembled(names + body) == Sizes{{"_start", 1}, {"strong", 100}});
  }
}

TEST_CASE("a symbol inside another takes its bytes, and a label takes none") {
  const Sizes sizes = assembled(R"(
    outer: .fill 10, 1, 0xf8
    label: .fill 20, 1, 0xf8
    inner: .fill 40, 1, 0xf8
           .fill 80, 1, 0xf8
    .size inner, 40
    .size outer, 150)");
  CHECK(sizes == Sizes{{"_start", 1}, {"outer", 110}, {"inner", 40}});
}

TEST_CASE("a symbol without a size reaches to the next, and alignment is padding") {
  const Sizes sizes = assembled(R"(
    .balign 64
    unsized: .fill 30, 1, 0xf8
    sized: .fill 5, 1, 0xf8
    .size sized, 5)");
  CHECK(sizes == Sizes{{"_start", 1}, {"[padding]", 63}, {"unsized", 30}, {"sized", 5}});
}

TEST_CASE("a cold part belongs to its function") {
  const Sizes sizes = assembled(R"(
    .type f, @function
    f: .fill 10, 1, 0xf8
    .size f, 10
    .section .text.unlikely, "ax"
    .type f.cold, @function
    f.cold: .fill 7, 1, 0xf8
    .size f.cold, 7)");
  CHECK(sizes == Sizes{{"_start", 1}, {"f", 17}});
}

TEST_CASE("a string, an unwind entry and a relocation follow the one symbol that they serve") {
  const Workspace workspace;
  workspace.write("a.c", R"(
    const char* whole(void) { return "a long string with a tail"; }
    const char* tail(void) { return "a tail"; }
    const char* first(void) { return "used twice"; }
    const char* second(void) { asm("nop"); return "used twice"; }
    static int target;
    int* pointers[] = {&target, &target, &target};)");
  workspace.must_run("gcc -O2 -fPIC -shared -nostdlib a.c -o a.so");
  const Sizes strings = symbol_sizes(workspace, "a.so --filter content=string");
  CHECK(strings == Sizes{{"whole", 26}, {"\"used twice\"", 11}});
  CHECK(symbol_sizes(workspace, "a.so --filter content=relocation") == Sizes{{"pointers", 3 * 24}});

  // The entry, after its length field, and its row in .eh_frame_hdr.
  const std::string length =
      workspace.must_run("readelf -wf a.so | awk '/FDE/ && !n++ {print $2}'");
  CHECK(symbol_sizes(workspace, "a.so --filter content=unwind")["whole"] ==
        std::stoll(length, nullptr, 16) + 4 + 8);
}

TEST_CASE("functions are copies only if what they call is the same too") {
  const Workspace workspace;
  const std::string callees = R"(
    #define F __attribute__((noinline))
    volatile int sink;
    F void one(void) { sink = 1; }
    F void two(void) { sink = 2; }
    #define CALLER(name, callee) F void name(void) { callee(); asm volatile(".fill 1000, 1, 0xf8"); }
    CALLER(first, one)
    int main(void) { return 0; }
  )";
  workspace.write("old.c", callees);
  workspace.write("copy.c", callees + "CALLER(second, one)");
  workspace.write("other.c", callees + "CALLER(second, two)");
  workspace.must_run("for n in old copy other; do gcc -O1 $n.c -o $n.elf; done");
  CHECK(workspace.report("old.elf copy.elf")["findings"][0]["kind"] == "duplicates");
  CHECK(workspace.report("old.elf other.elf")["findings"][0]["kind"] == "symbols-added");
}

#else

TEST_CASE("planted bytes go to their owners") {
  sizediff::test::report_skipped("these tests are written in x86 instructions");
}

#endif

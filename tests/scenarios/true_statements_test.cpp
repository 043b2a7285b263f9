// What a report says is new, gone, larger or smaller has to be so in the sources.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "scenarios/json_report.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kArm = "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -nostdlib";

Json row_of(const Json& report, const std::string& dimension, const std::string& label) {
  for (const Json& row : report["rows"]) {
    if (row[dimension] == label) return row;
  }
  return {{"bytes", 0}};
}

struct Builds : Workspace {
  // Runs `command` for old.elf and new.elf, with their maps and their own flags.
  void link(std::string_view command, std::string_view old_flags,
            std::string_view new_flags) const {
    must_run(
        fmt::format("{0} {1} -Wl,-Map=old.map -o old.elf && {0} {2} -Wl,-Map=new.map -o new.elf",
                    command, old_flags, new_flags));
  }

  // Links a.s with the script l.ld, and gives the result Xtensa's e_machine.
  void link_as_xtensa(const std::string& name, const std::string& flags) const {
    must_run(fmt::format(
        "arm-none-eabi-gcc -marm -nostdlib {0} -x assembler-with-cpp a.s -T l.ld "
        "-Wl,-Map={1}.map -o {1}.elf && arm-none-eabi-objcopy -N '$d' -N '$a' {1}.elf && "
        "printf '\\136' | dd of={1}.elf bs=1 seek=18 conv=notrunc status=none",
        flags, name));
  }
};

TEST_CASE_FIXTURE(Builds, "a table whose relocations are packed has not shrunk") {
  if (!has_program("ld.lld")) return;
  write("a.c", "static int x; const void* const t[500] = {[0 ... 499] = &x};");
  for (const std::string form : {"relr", "android"}) {
    link("cc -shared -fPIC -nostdlib -fuse-ld=lld a.c", "", "-Wl,--pack-dyn-relocs=" + form);
    const Json report = this->report("old.elf new.elf");
    CHECK(report["delta"] < -500 * 20);
    CHECK(finding_of(report, "layout")["delta"] == report["delta"]);
  }
}

TEST_CASE_FIXTURE(Builds, "a string that becomes the tail of another is not gone") {
  write("a.c", R"(int puts(const char*);
    __attribute__((noinline)) void f(void) { puts("not supported"); }
    __attribute__((noinline)) void g(void) { puts("not supported"); puts(""); }
    __attribute__((noinline)) void h(void) { puts(TEXT); }
    int main(void) { f(); g(); h(); })");
  link("cc -Os a.c", R"(-DTEXT='"no"')", R"(-DTEXT='"filter not supported"')");
  CHECK_FALSE(mentions(finding_of(report("old.elf new.elf"), "symbols-removed"), "supported"));
  CHECK_FALSE(mentions(finding_of(report("new.elf old.elf"), "symbols-added"), "supported"));
}

TEST_CASE_FIXTURE(Builds, "a string that goes is gone, though a longer one always ended with it") {
  write("a.c", R"(int puts(const char*);
    __attribute__((noinline)) void f(void) { puts("first"); MORE; }
    int main(void) { f(); puts("dump done at last"); })");
  link("cc -O0 a.c", R"('-DMORE=puts("done at last")')", "-DMORE=");
  REQUIRE(must_run("strings old.elf | grep -cx 'done at last'") == "1\n");
  const std::string code =
      must_run("nm -S -t d old.elf new.elf | awk '$4 == \"f\" {n = $2 - n} END {print n}'");
  CHECK(finding_of(report("old.elf new.elf"), "resized")["delta"] ==
        std::stoll(code) - std::ssize("done at last"));
}

TEST_CASE_FIXTURE(Builds, "an object whose function is folded into another is still linked") {
  if (!has_program("ld.lld")) return;
  write("a.c",
        "int twin(int); int one(int x) { return x * 77 + 5; } "
        "int main(int c) { return one(c) + twin(c); }");
  write("b.c", "int twin(int x) { return x * 77 + 5; }");
  must_run("cc -Os -ffunction-sections -c a.c b.c");
  link("cc -fuse-ld=lld a.o b.o", "", "-Wl,--icf=all");
  const Json report = this->report("old.elf new.elf");
  CHECK(finding_of(report, "duplicates")["delta"] < 0);
  CHECK_FALSE(mentions(report["findings"], "-removed"));
}

TEST_CASE_FIXTURE(Builds, "a function that a stripped build's map does not name is not gone") {
  write("a.c", R"(static __attribute__((noinline)) int hidden(int x) { return x * 77 / (x + 5); }
    __attribute__((noinline)) int shown(int x) { return hidden(x) + hidden(x * 3); }
    int main(int c) { return shown(c) + 1; })");
  for (const std::string flags : {"-flto", "-fno-function-sections"}) {
    link("gcc -O1 -ffunction-sections a.c", "", flags);
    REQUIRE(must_run("nm new.elf | grep -c ' hidden'") == "1\n");
    must_run("strip old.elf new.elf");
    for (const std::string pair : {"old.elf new.elf", "new.elf old.elf", "old.map new.map"}) {
      CHECK_FALSE(mentions(report(pair)["findings"], "symbols-"));
    }
  }
}

TEST_CASE_FIXTURE(Builds,
                  "gold's map of an AArch64 program is whole, and names its last function") {
  if (!has_program("aarch64-linux-gnu-gcc") || !has_program("aarch64-linux-gnu-ld.gold")) return;
  write("a.c", "int odd(int x) { return x + 1; } int last(int x) { return x * 77 + 5; }");
  must_run(
      "aarch64-linux-gnu-gcc -O2 -ffunction-sections -shared -fuse-ld=gold a.c "
      "-Wl,-Map=a.map -o a.elf");
  REQUIRE(must_run("grep -A1 text.last a.map").find("0xffffffffffffffff") != std::string::npos);
  const Json shown = report("show a.map --by symbol");
  CHECK(shown["warnings"].empty());
  CHECK(row_of(shown, "symbol", "last")["bytes"] >=
        std::stoll(must_run("nm -S -t d a.elf | awk '$4 == \"last\" {print $2}'")));
}

TEST_CASE_FIXTURE(Builds, "a function that a stripped library no longer exports is not gone") {
  write("a.c", R"(int count;
    #define F(name, k) __attribute__((noinline)) int name(int x) { return x * k / ++count; }
    F(a, 3) F(b, 77) F(c, 1234)
    __attribute__((visibility("default"))) int api(int x) { return a(x) + b(x) + c(x); })");
  must_run(
      "gcc -O1 -shared -fPIC -s a.c -o old.so && "
      "gcc -O1 -shared -fPIC -s -fvisibility=hidden a.c -o new.so");
  CHECK_FALSE(mentions(report("old.so new.so")["findings"], "symbols-"));
  CHECK_FALSE(mentions(report("new.so old.so")["findings"], "symbols-"));
}

TEST_CASE_FIXTURE(Builds, "a function that the compiler has merged is not gone from a map") {
  write("a.cpp", R"(#define F(name, k) __attribute__((noinline)) int name(int x) { return k / x; }
    static F(one, 77) F(twin, K)
    int main(int c, char**) { return one(c) + twin(c + 1); })");
  link("g++ -Os -ffunction-sections a.cpp", "-DK=78", "-DK=77");
  REQUIRE(must_run("nm new.elf | grep -E '3one|4twin' | cut -c1-16 | uniq | wc -l") == "1\n");
  CHECK_FALSE(mentions(report("old.map new.map")["findings"], "symbols-"));
}

TEST_CASE_FIXTURE(Builds, "a numbered static string counts under the function that uses it") {
  write("a.c", R"(int puts(const char*);
    #define LOG(text) do { static const char fmt[] = text; puts(fmt); } while (0)
    void start(void) { LOG("starting on a channel"); LOG("done"); }
    void send(void) { LOG("sent some bytes"); MORE; }
    int main(void) {})");
  link("gcc -Os a.c", "-DMORE=", R"('-DMORE=LOG("about to transmit")')");
  const Json symbols = report("old.elf new.elf --by symbol --filter content=string");
  CHECK(row_of(symbols, "symbol", "send")["delta"] == sizeof "about to transmit");
  CHECK(symbols["delta"] == sizeof "about to transmit");
  CHECK_FALSE(mentions(symbols, "fmt."));
  CHECK(run("sizediff why new.elf fmt.0").status == 0);
}

TEST_CASE_FIXTURE(Builds, "a stack is not called by the mark at the end of the heap") {
  if (!has_program("arm-none-eabi-gcc")) return;
  write("a.S", R"(.section HEAP,"aw",%nobits
    .globl __heap_base, __heap_limit, _start
    __heap_base: .space 512
    __heap_limit:
    .section STACK,"aw",%nobits
    .space SIZE
    .text
    _start: .word __heap_base, __heap_limit)");
  write("l.ld", "SECTIONS { .text : { *(.text) } RAM 0x20000000 : { *(HEAP) *(STACK) } }");
  link(fmt::format("{} a.S -T l.ld", kArm), "-DSIZE=1024", "-DSIZE=4096");
  const std::string arguments = "old.elf new.elf --measure ram --by symbol";
  CHECK(row_of(report(arguments), "symbol", "STACK")["delta"] == 4096 - 1024);
  must_run("rm old.map new.map");
  CHECK_FALSE(mentions(report(arguments)["findings"], "__heap"));
}

TEST_CASE_FIXTURE(Builds, "code that walks a list does not refer to what follows the list") {
  if (!has_program("arm-none-eabi-gcc")) return;
  write("l.ld", R"(SECTIONS { .text 0x8000 : { *(.text*) }
    devices : { first = .; KEEP(*(.device)) last = .; } handlers : { KEEP(*(.isr)) } })");
  write("a.c", R"(volatile int v; extern const int first[], last[];
    __attribute__((section(".device"), used)) const int device = 1;
    __attribute__((section(".isr"), used)) const int table[] = {2, 3};
    __attribute__((noinline)) void walk(void) { for (const int* d = first; d < last; d++) v = *d; }
    __attribute__((noinline)) void look_up(void) { v = table[v]; }
    void _start(void) { walk(); look_up(); })");
  must_run(fmt::format("{} a.c -T l.ld -o a.elf", kArm));
  CHECK(mentions(report("why a.elf device"), "walk"));
  CHECK(mentions(report("why a.elf table"), "look_up"));
  CHECK_FALSE(mentions(report("why a.elf table"), "walk"));
}

TEST_CASE_FIXTURE(Builds, "a call into one overlay is no call into another") {
  if (!has_program("arm-none-eabi-gcc")) return;
  write("l.ld", R"(SECTIONS { .text 0x8000 : { *(.text*) }
    OVERLAY 0x20000 : AT(0x9000) { .one { *(.one) } .two { *(.two) } } })");
  write("a.c", R"(volatile int v;
    #define IN(name) __attribute__((section(name), noipa))
    IN(".one") void large(void) { __asm__ volatile(".fill 100, 2, 0xbf00"); }
    IN(".two") void small(void) { v = 1; }
    IN(".two") void later(void) { v = 2; }
    __attribute__((noipa)) void use_small(void) { small(); v = 3; }
    __attribute__((noipa)) void use_later(void) { later(); v = 4; }
    void _start(void) { use_small(); use_later(); })");
  must_run(fmt::format("{} -fno-toplevel-reorder a.c -T l.ld -o a.elf", kArm));
  CHECK_FALSE(mentions(report("why a.elf large"), "use_"));
  CHECK(mentions(report("why a.elf later"), "use_later"));
}

TEST_CASE_FIXTURE(Builds, "on Xtensa a function owns its literals and their strings") {
  if (!has_program("arm-none-eabi-gcc")) return;
  write("l.ld", R"(SECTIONS { .flash.rodata 0x3f405000 : { *(.rodata*) }
    .flash.text 0x400d0020 : { *(.literal*) *(.text) } })");
  // entry; l32r a10, 0x400d0020; call8 0x400d0038; retw.n. The unused literals are printable.
  write("a.s", R"(.section .rodata.str1.1,"aMS",%progbits,1
    1: .asciz "a message of f"
    .section .literal,"ax"
    .long 1b, WORD, 0x3f405274
    .text
    .globl _start; .type _start,%function; .type callee,%function
    _start: .byte 0x36,0x41,0, 0xa1,0xfc,0xff, 0x65,0,0, 0x1d,0xf0
    .size _start, 11
    .byte 0
    callee: .byte 0x36,0x41,0, 0x1d,0xf0
    .size callee, 5)");
  link_as_xtensa("old", "-DWORD=0x3f40505c");
  link_as_xtensa("new", "-DWORD=0x3f40510c");
  CHECK(report("old.elf new.elf")["findings"].empty());
  const Json strings = report("show old.elf --by symbol --filter content=string");
  CHECK(strings["rows"].size() == 1);
  CHECK(row_of(strings, "symbol", "_start")["bytes"] == sizeof "a message of f");
  CHECK(mentions(report("why old.elf callee"), "_start"));
}

TEST_CASE_FIXTURE(Builds, "a build and its copy without section headers have the same functions") {
  if (!has_program("ld.lld")) return;
  write("a.c", R"(int printf(const char*, ...); __thread int counts[100];
    int main(int c, char** v) { return printf("%s %d", v[0], counts[c]++); })");
  // e_shoff, e_shnum and e_shstrndx of a 64-bit file.
  must_run(R"(cc -O2 -g -fuse-ld=lld a.c -Wl,-Map=a.map -o a.elf && strip a.elf -o bare.bin &&
    wc -c < bare.bin > size && zero() { dd if=/dev/zero of=bare.bin bs=1 seek=$1 count=$2 \
    conv=notrunc status=none; } && zero 40 8 && zero 60 4 && cp bare.bin a.bare)");
  for (const std::string other : {"bare.bin", "a.bare"}) {
    const Json report = this->report("a.elf " + other);
    CHECK(report["delta"] == 0);
    CHECK(report["findings"].empty());
    CHECK(report["old"]["totals"]["stripped"] == std::stoll(read("size")));
  }
  CHECK(row_of(report("show a.bare --by symbol"), "symbol", "main")["bytes"] > 0);
  CHECK(report("show bare.bin")["build"]["totals"]["ram"] > 100 * sizeof(int));
}

TEST_CASE_FIXTURE(Builds, "a pool of merged strings goes to the objects, as far as is certain") {
  const auto bytes_by_object = [&](int pool) {
    write("a.map", fmt::format(R"(Memory Configuration

Name             Origin             Length             Attributes
*default*        0x00000000         0xffffffff

Linker script and memory map

.rodata         0x00402000     {0:#x}
 .rodata.str1.1
                0x00402000     {0:#x} first.o
                                  0x3 (size before relaxing)
 .rodata.str1.1
                0x{1:08x}        0x0 big.o
                               0x1000 (size before relaxing)
 .rodata.str1.1
                0x{1:08x}       0x20 small.o
OUTPUT(a.elf elf32-xtensa-le)
)",
                               pool, 0x402000 + pool));
    const Json shown = report("show a.map --by object");
    return Json::array({row_of(shown, "object", "first.o")["bytes"],
                        row_of(shown, "object", "big.o")["bytes"],
                        row_of(shown, "object", "small.o")["bytes"]});
  };
  CHECK(bytes_by_object(0x1023) == Json::array({3, 0x1000, 0x20}));
  CHECK(bytes_by_object(0x1023 - 40) == Json::array({3, 0x1000 - 40, 0}));
}

TEST_CASE_FIXTURE(Builds, "a crate's codegen units are one object, and its source is a file") {
  write("a.c", "int one(void) { return 1; }");
  write("b.c", "int two(void) { return 2; }");
  must_run(R"(mkdir -p main.rs/@ && cp a.c main.rs/@/app.92a8-cgu.0 &&
    cc -g -c -x c main.rs/@/app.92a8-cgu.0 -o base.app.92a8-cgu.0.rcgu.o &&
    cp base.app.92a8-cgu.0.rcgu.o gen.app.92a8-cgu.0.rcgu.o &&
    cc -g -c b.c -o gen.app.92a8-cgu.1.rcgu.o)");
  link("cc -shared", "base.*.o", "gen.*.o");
  const Json objects = report("old.elf new.elf --by object");
  CHECK(finding_of(objects, "library-added")["delta"] == 0);
  CHECK(row_of(objects, "object", "app.rcgu.o")["delta"] > 0);
  CHECK(row_of(report("show new.elf --by source"), "source", "main.rs")["bytes"] > 0);
}

}  // namespace
}  // namespace sizediff::test

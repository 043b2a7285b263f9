// Maps that the installed linkers write, against `size` and the linkers' own reports.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <sstream>

#include "support/workspace.h"

using namespace sizediff::test;
using nlohmann::json;

namespace {

constexpr std::string_view kProgram = R"(
extern "C" int printf(const char*, ...);
extern "C" int from_library(int);
thread_local int calls = 3, depth;
int table[100] = {1};
static const short weights[8] = {1, 2, 3};
template <class T> __attribute__((noinline)) T scaled(T x) { return x * weights[x & 7]; }
#ifdef SWAPPED
__attribute__((noinline)) int second(int x) { return printf("second %d", x) + calls++ + depth++; }
__attribute__((noinline)) int first(int x) { return x + 1; }
#else
__attribute__((noinline)) int first(int x) { return x + 1; }
__attribute__((noinline)) int second(int x) { return printf("second %d", x) + calls++ + depth++; }
#endif
int main(int count, char**) {
  return scaled(count) + first(count) + second(count) + table[count] + from_library(count);
}
)";

constexpr std::string_view kFirmware = R"(
__attribute__((section(".vectors"), used)) const int vectors[16] = {1};
const char model[MODEL] = {1};
int counts[25] = {1};
char arena[ARENA];
__attribute__((section(".dma_buffer"))) char dma[96];
__attribute__((section(".ccm"))) int fast_data[3] = {1};
__attribute__((section(".ramfunc"), noinline)) int fast(int i) { return counts[i] + fast_data[i]; }
int _start(int i) { return model[i] + fast(i) + arena[i] + dma[i]; }
)";

constexpr std::string_view kScript = R"(
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 4K
  SETTINGS (r) : ORIGIN = 4K, LENGTH = 1K
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 2K
  CCM (rw) : ORIGIN = 0x10000000, LENGTH = 1K
}
SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH
  .text : ALIGN(128) { *(.text*) } > FLASH
  .rodata : { *(.rodata* .srodata*) LONG(7) } > FLASH
  .data : { *(.data* .sdata*) } > RAM AT > FLASH
  .ramfunc : { *(.ramfunc) } > RAM AT > FLASH
  .ccm : { *(.ccm) } > CCM AT > FLASH
  .bss : { *(.bss* .sbss*) } > RAM
  .dma (NOLOAD) : { *(.dma_buffer) } > RAM
  .stack (NOLOAD) : { . = ALIGN(8); . += 256; } > RAM
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
)";

void compile_program(const Workspace& work) {
  work.write("main.cpp", kProgram);
  work.write("library.c", "int seen[9]; int from_library(int x) { return ++seen[x]; }\n");
  work.must_run(
      "g++ -Os -ffunction-sections -fdata-sections -c main.cpp && gcc -Os -c library.c && "
      "ar rc libx.a library.o");
}

std::string link_program(const std::string& linker, const std::string& name,
                         const std::string& object = "main.o") {
  return fmt::format("gcc {2} libx.a -fuse-ld={0} -Wl,--gc-sections,-Map={1}.map -o {1}.elf",
                     linker, name, object);
}

std::vector<std::string> installed_linkers() {
  std::vector<std::string> linkers;
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    if (has_program("ld." + linker)) linkers.push_back(linker);
  }
  return linkers;
}

std::vector<std::string> installed_cross_tools() {
  std::vector<std::string> prefixes;
  for (const std::string prefix : {"arm-none-eabi-", "riscv64-unknown-elf-"}) {
    if (has_program(prefix + "gcc")) prefixes.push_back(prefix);
  }
  return prefixes;
}

// The linker prints its table of regions, and its errors.
Outcome link_firmware(const Workspace& work, const std::string& prefix, const std::string& name,
                      int model, int arena) {
  work.write("firmware.c", kFirmware);
  work.write("firmware.ld", kScript);
  return work.run(
      fmt::format("{0}gcc -Os -fdata-sections -DMODEL={2} -DARENA={3} -c firmware.c && LC_ALL=C "
                  "{0}ld -T firmware.ld "
                  "firmware.o -o {1}.elf -Map={1}.map --print-memory-usage",
                  prefix, name, model, arena));
}

struct Sizes {
  std::int64_t load = 0;
  std::int64_t ram = 0;
};

Sizes sizes_of(const Workspace& work, const std::string& elf) {
  std::istringstream columns(work.must_run("size " + elf + " | tail -1"));
  std::int64_t text = 0;
  std::int64_t data = 0;
  std::int64_t bss = 0;
  columns >> text >> data >> bss;
  // `size` takes the padding after the relocated constants for variables.
  const std::string padding =
      work.must_run("size -A " + elf + " | awk '/^.relro_padding/ {n = $2} END {print n + 0}'");
  return {text + data, data + bss - std::stoll(padding)};
}

using Usage = std::map<std::string, std::int64_t>;

Usage usage_printed(const std::string& table) {
  Usage usage;
  std::istringstream lines(table.substr(table.find('\n') + 1));
  std::string name;
  std::string unit;
  std::string rest;
  for (std::int64_t used = 0; lines >> name >> used >> unit && std::getline(lines, rest);) {
    usage[name.substr(0, name.size() - 1)] = used * (unit == "KB" ? 1024 : 1);
  }
  REQUIRE(usage.size() == 4);
  return usage;
}

Usage usage_reported(const json& build) {
  Usage usage;
  for (const json& region : build["regions"]) usage[region["name"]] = region["used"];
  return usage;
}

std::int64_t bytes_in_row(const json& report, const std::string& dimension,
                          const std::string& label) {
  for (const json& row : report["rows"]) {
    if (row[dimension] == label) return row["bytes"];
  }
  return 0;
}

void check_nothing_changed(const json& report) {
  CHECK(report["delta"] == 0);
  CHECK(report["findings"].empty());
  for (const json& row : report["rows"]) CHECK_MESSAGE(row["delta"] == 0, row.dump());
}

}  // namespace

TEST_CASE("each linker's map alone gives the totals of `size` and the sizes of `nm`") {
  const Workspace work;
  compile_program(work);
  const auto size_of = [&](const std::string& symbol) {
    return std::stoll(
        work.must_run("nm -S -t d main.o library.o | awk '$4 == \"" + symbol + "\" { print $2 }'"));
  };
  for (const std::string& linker : installed_linkers()) {
    INFO(linker);
    work.must_run(link_program(linker, "app") + " && mv app.map alone.map");
    const json report = work.report("show alone.map --by symbol");
    CHECK(report["build"]["totals"]["load"] == sizes_of(work, "app.elf").load);
    CHECK(report["build"]["totals"]["ram"] == sizes_of(work, "app.elf").ram);
    CHECK(bytes_in_row(report, "symbol", "first(int)") == size_of("_Z5firsti"));
    CHECK(bytes_in_row(report, "symbol", "weights") == size_of("_ZL7weights"));
    CHECK(bytes_in_row(report, "symbol", "from_library") == size_of("from_library"));
    check_nothing_changed(work.report("app.elf alone.map --by object,symbol"));
  }
}

TEST_CASE("a stripped program and its map name the symbols that the whole program names") {
  const Workspace work;
  compile_program(work);
  for (const std::string& linker : installed_linkers()) {
    INFO(linker);
    work.must_run(link_program(linker, "app") + " && strip app.elf -o stripped.elf");
    const std::string view = " --map app.map --by symbol --filter object=main.o";
    const json rows = work.report("show app.elf" + view)["rows"];
    CHECK(!rows.empty());
    CHECK(work.report("show stripped.elf" + view)["rows"] == rows);
  }
}

TEST_CASE("the map of another build is refused, even where its sections have the same sizes") {
  const Workspace work;
  compile_program(work);
  work.must_run("g++ -Os -ffunction-sections -fdata-sections -DSWAPPED -c main.cpp -o swapped.o");
  for (const std::string& linker : installed_linkers()) {
    INFO(linker);
    work.must_run(link_program(linker, "app") + " && strip app.elf -o stripped.elf && " +
                  link_program(linker, "swapped", "swapped.o") + " && " +
                  link_program(linker, "larger", "main.o -Wl,-u,puts -no-pie"));
    for (const char* arguments : {"app.elf --map swapped.map", "stripped.elf --map swapped.map",
                                  "app.elf --map larger.map"}) {
      const Outcome outcome = work.run(fmt::format("sizediff show {}", arguments));
      CHECK_MESSAGE(outcome.status == 2, arguments);
      CHECK(outcome.err.find("does not belong to") != std::string::npos);
      CHECK(outcome.err.find("pass the map alone") != std::string::npos);
    }
  }
}

TEST_CASE("a map still belongs to its program after objcopy has been at it") {
  const Workspace work;
  compile_program(work);
  work.must_run("g++ -g -Os -c main.cpp && " + link_program("bfd", "app") +
                " && objcopy --compress-debug-sections --remove-section=.note.ABI-tag "
                "--add-section .signature=library.c --discard-all app.elf");
  CHECK(bytes_in_row(work.report("show app.elf --by object"), "object", "libx.a(library.o)") > 0);
}

TEST_CASE("two links with LTO differ in nothing, though their temporary files do") {
  const Workspace work;
  work.write("main.c", "int n[9] = {1}; int main(int c, char** v) { return n[c]; }\n");
  work.must_run("for name in a b; do gcc -O2 -flto main.c -Wl,-Map=$name.map -o $name.elf; done");
  REQUIRE(work.read("a.map") != work.read("b.map"));
  check_nothing_changed(work.report("a.map b.map --by object"));
}

TEST_CASE("regions are as full as --print-memory-usage says") {
  const Workspace work;
  for (const std::string& prefix : installed_cross_tools()) {
    INFO(prefix);
    const Outcome link = link_firmware(work, prefix, "app", 1001, 333);
    REQUIRE_MESSAGE(link.status == 0, link.err);
    CHECK(usage_reported(work.report("show app.elf")["build"]) == usage_printed(link.out));
    const json alone = work.report("show app.map")["build"];
    CHECK(usage_reported(alone) == usage_printed(link.out));
    CHECK(alone["totals"]["load"] == sizes_of(work, "app.elf").load);

    work.must_run("rm app.map");
    const json given = work.report(
        "show app.elf --region FLASH=0:4K --region SETTINGS=4K:1K --region RAM=0x20000000:2K "
        "--region CCM=0x10000000:1K");
    CHECK(usage_reported(given["build"]) == usage_printed(link.out));
  }
}

TEST_CASE("the map of a failed link is over by what the linker's error says") {
  const Workspace work;
  for (const std::string& prefix : installed_cross_tools()) {
    INFO(prefix);
    link_firmware(work, prefix, "good", 1001, 333);
    const Outcome link = link_firmware(work, prefix, "failed", 4300, 2100);
    REQUIRE(link.status != 0);
    CHECK(usage_reported(work.report("good.elf failed.map")["new"]) == usage_printed(link.out));
    const std::string text = work.must_run("sizediff good.elf failed.map | sed -n 1,3p");
    for (const std::string region : {"FLASH", "RAM"}) {
      const std::string mark = region + "' overflowed by ";
      const int over = std::stoi(link.err.substr(link.err.find(mark) + mark.size()));
      REQUIRE(over < 1000);
      CHECK(text.find(fmt::format("{} is over by {} bytes", region, over)) != std::string::npos);
    }
    CHECK(work.run("sizediff good.elf failed.elf").err.find("map alone") != std::string::npos);
  }
}

TEST_CASE("the last good program is compared with the failed map that overwrote its own") {
  if (!has_program("arm-none-eabi-gcc")) return;
  const Workspace work;
  const Outcome good = link_firmware(work, "arm-none-eabi-", "app", 1000, 333);
  work.must_run("mv app.elf good.elf");
  link_firmware(work, "arm-none-eabi-", "app", 4300, 333);
  work.must_run("mv good.elf app.elf");
  const json report = work.report("app.elf app.map --by symbol");
  CHECK(usage_reported(report["old"]) == usage_printed(good.out));
  CHECK(report["delta"] == 3300);
  for (const json& row : report["rows"]) {
    // A program alone cannot tell padding from data that has no name.
    if (row["symbol"].get<std::string>().starts_with('[')) continue;
    CHECK_MESSAGE(row["delta"] == (row["symbol"] == "model" ? 3300 : 0), row.dump());
  }
}

TEST_CASE("static functions that a map leaves out are no change from a program without its map") {
  const Workspace work;
  compile_program(work);
  work.write("more.c", "const char more[64] = {1};\n");
  work.must_run("g++ -O0 -c main.cpp && " + link_program("bfd", "old") + " && rm old.map && " +
                link_program("bfd", "new", "main.o more.c -Wl,-u,more"));
  const json report = work.report("old.elf new.map");
  REQUIRE_FALSE(report["findings"].empty());
  for (const json& finding : report["findings"]) {
    if (finding["kind"] == "layout") continue;
    CHECK_MESSAGE(finding["kind"] == "symbols-added", finding.dump());
    CHECK(finding["delta"] == 64);
  }
}

TEST_CASE("with --region, the map of lld's failed link is over by what its error says") {
  if (!has_program("arm-none-eabi-gcc") || !has_program("ld.lld")) return;
  const Workspace work;
  link_firmware(work, "arm-none-eabi-", "unused", 4300, 333);
  const Outcome link =
      work.run("ld.lld --error-limit=0 -T firmware.ld firmware.o -o app.elf -Map=app.map");
  const std::string mark = "region 'FLASH': overflowed by ";
  REQUIRE(link.err.rfind(mark) != std::string::npos);
  const int over = std::stoi(link.err.substr(link.err.rfind(mark) + mark.size()));
  const json report = work.report("show app.map --region FLASH=0:4K");
  CHECK(usage_reported(report["build"]).at("FLASH") == 4096 + over);
}

// What real SDKs do to section flags must not change `load` and `ram`. Every size here is planted.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/locations.h"
#include "support/workspace.h"

using namespace sizediff::test;
using nlohmann::json;

namespace {

constexpr std::string_view kMemory = R"(MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 128K
  EE (r) : ORIGIN = 0x08040000, LENGTH = 64K
  RAM (xrw) : ORIGIN = 0x20000000, LENGTH = 32K
})";

struct Planted {
  std::string section;
  std::string flags;
  int size;
};

// Each section holds one symbol, named for it. A link that fails leaves its map.
void link(const Workspace& work, const std::string& name, const std::vector<Planted>& planted,
          const std::string& script, std::string_view memory = kMemory) {
  std::string source;
  for (const Planted& it : planted) {
    std::string symbol = "in" + it.section;
    std::ranges::replace(symbol, '.', '_');
    source += fmt::format(".section {0},\"{1}\"; .globl {2}; {2}: .skip {3}; .size {2}, {3}\n",
                          it.section, it.flags, symbol, it.size);
  }
  work.write("app.s", source);
  work.write("app.ld", fmt::format("{}\nSECTIONS {{\n{}\n}}\n", memory, script));
  work.must_run("as app.s -o app.o");
  work.run(fmt::format("ld.bfd -e 0 -T app.ld app.o -o {0}.elf -Map={0}.map", name));
}

// From the ELF file with its map, from that map alone, and from the ELF file alone.
void check_totals(const Workspace& work, const std::string& name, int load, int ram) {
  work.must_run(fmt::format("cp {}.elf mapless", name));
  for (const std::string& file : {name + ".elf", name + ".map", std::string("mapless")}) {
    INFO(file);
    const json totals = work.report("show " + file)["build"]["totals"];
    CHECK(totals["load"] == load);
    CHECK(totals["ram"] == ram);
  }
}

std::int64_t used(const json& build, const std::string& region) {
  for (const json& it : build["regions"]) {
    if (it["name"] == region) return it["used"];
  }
  return -1;
}

// Has each trait that section flags alone would miscount. Snapshots of it are stored.
void link_with_all_traits(const Workspace& work, const std::string& name, int data = 4000,
                          int stack = 1024) {
  link(work, name,
       {{".text", "ax", 96},
        {".table", "aw", 64},
        {".storage", "a", 4096},
        {".data", "aw", data},
        {".RamFunc", "ax", 32},
        {".bss", "aw", 400},
        {".heap", "", 512},
        {".stack", "", stack}},
       R"(.text : { *(.text) } >FLASH
          .table : { *(.table) } >FLASH
          .storage (NOLOAD) : { *(.storage) } >EE
          .data : { *(.data) *(.RamFunc) } >RAM AT>FLASH
          .bss : { *(.bss) } >RAM
          .heap (COPY) : { *(.heap) } >RAM
          .stack_dummy (COPY) : { *(.stack) } >RAM)");
}

void link_arena(const Workspace& work, const std::string& name, int size) {
  link(
      work, name,
      {{".text", "ax", 48}, {".bss", "aw", 400}, {".data", "aw", 8}, {".tensor_arena", "aw", size}},
      R"(.text : { *(.text) } >FLASH
          .bss : { *(.bss) } >RAM
          from = LOADADDR(.data);
          .data : { *(.data) } >RAM AT>FLASH
          .arena (NOLOAD) : { *(.tensor_arena) } >RAM)");
}

}  // namespace

TEST_CASE(
    "ram has code that runs there and reserved stacks, and no flash that is flagged writable") {
  const Workspace work;
  link_with_all_traits(work, "a");
  const json build = work.report("show a.elf")["build"];
  CHECK(build["totals"]["load"] == 96 + 64 + 4000 + 32);
  CHECK(build["totals"]["ram"] == 4000 + 32 + 400 + 512 + 1024);
  CHECK(used(build, "RAM") == build["totals"]["ram"]);
  CHECK(used(build, "EE") == 4096);
  work.must_run("cp a.elf mapless");
  CHECK(work.report("show mapless")["build"]["totals"] == build["totals"]);
  const json of_map = work.report("show a.map")["build"];
  CHECK(of_map["totals"]["ram"] == build["totals"]["ram"]);
  CHECK(of_map["regions"] == build["regions"]);

  link_with_all_traits(work, "b", 4000, 8192);
  for (const std::string pair : {"a.elf b.elf", "a.map b.map", "a.elf b.map"}) {
    INFO(pair);
    const json report = work.report(pair + " --measure ram --by symbol");
    CHECK(report["delta"] == 8192 - 1024);
    CHECK(report["rows"][0]["symbol"] == "in_stack");
    CHECK(work.run("sizediff " + pair + " --measure ram --max-growth 0").status == 1);
  }
}

TEST_CASE("where a boot loader copies, names tell RAM from flash, and dummy sections are neither") {
  const Workspace work;
  link(work, "a",
       {{".iram1.0", "ax", 800},
        {".data", "aw", 100},
        {".bss", "aw", 60},
        {".text", "ax", 3000},
        {".rodata", "a", 500},
        {".init_array", "aw", 8}},
       R"(.iram0.text : { *(.iram1.*) } >iram0_0_seg
          .dram0.dummy (NOLOAD) : { . += 1024; } >dram0_0_seg
          .dram0.data : { *(.data) } >dram0_0_seg
          .dram0.bss (NOLOAD) : { *(.bss) } >dram0_0_seg
          .flash.text : { *(.text) } >iram0_2_seg
          .flash_rodata_dummy (NOLOAD) : { . += 0x10000; } >drom0_0_seg
          .flash.rodata : { *(.rodata) *(.init_array) } >drom0_0_seg)",
       R"(MEMORY {
            iram0_0_seg (rx) : ORIGIN = 0x40380000, LENGTH = 300K
            iram0_2_seg (rx) : ORIGIN = 0x42000000, LENGTH = 8M
            dram0_0_seg (rw) : ORIGIN = 0x3fc80000, LENGTH = 300K
            drom0_0_seg (r) : ORIGIN = 0x3c000000, LENGTH = 8M
          })");
  check_totals(work, "a", 800 + 100 + 3000 + 500 + 8, 800 + 100 + 60);
}

TEST_CASE("overlays count in ram once, and the page after the relocated constants not at all") {
  const Workspace work;
  link(
      work, "a",
      {{".text", "ax", 40}, {".text.one", "ax", 300}, {".text.two", "ax", 500}, {".bss", "aw", 20}},
      R"(.text : { *(.text) } >FLASH
          OVERLAY : { .one { *(.text.one) } .two { *(.text.two) } } >RAM AT>FLASH
          .bss : { *(.bss) } >RAM)");
  check_totals(work, "a", 40 + 300 + 500, 500 + 20);
  link(work, "b", {{".text", "ax", 40}, {".data", "aw", 24}},
       ".text : { *(.text) } .relro_padding (NOLOAD) : { . = ALIGN(4096); } .data : { *(.data) }",
       "");
  check_totals(work, "b", 40 + 24, 24);
}

TEST_CASE("a heap is not the start-up code's, which has its address as the end of .bss") {
  const Workspace work;
  work.write("start.c", R"(
    extern char _sbss[], _ebss[];
    char buffer[64];
    void start(void) { for (volatile char* it = _sbss; it < _ebss;) *it++ = 0; })");
  work.write("app.ld", fmt::format("{}\nSECTIONS {{ {} }}", kMemory, R"(
    .text : { *(.text*) } >FLASH
    .bss : { _sbss = .; *(.bss) _ebss = .; } >RAM
    .heap (NOLOAD) : { . += 2K; } >RAM)"));
  work.must_run("gcc -c -Os -fno-pie start.c && ld.bfd -e start -T app.ld start.o -o app.elf");
  const json rows =
      work.report("show app.elf --measure ram --by symbol --filter section=.heap")["rows"];
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].dump().find("start") == std::string::npos);
  CHECK(rows[0].dump().find("2048") != std::string::npos);
}

TEST_CASE("a good build settles what a failed link's map leaves open") {
  const Workspace work;
  link_arena(work, "good", 4000);
  link_arena(work, "failed", 200'000);
  // Without the hint of LOADADDR, the map alone would take the arena for stored.
  work.must_run(
      "sed -i /LOADADDR/d good.map failed.map && cp good.elf mapless && "
      "sizediff snapshot good.elf -o good.snapshot");
  CHECK(work.run("sizediff show failed.map").err.find("cannot tell") != std::string::npos);
  for (const std::string good : {"good.elf", "mapless", "good.snapshot"}) {
    INFO(good);
    const json report = work.report(good + " failed.map");
    CHECK(report["delta"] == 0);
    CHECK(used(report["new"], "FLASH") == 48 + 8);
    CHECK(used(report["new"], "RAM") == 400 + 8 + 200'000);
    CHECK(report["warnings"].dump().find("cannot tell") == std::string::npos);
  }
}

TEST_CASE("a gate does not pass on a guess that a section stores nothing") {
  const Workspace work;
  link_arena(work, "a", 4000);
  link_arena(work, "b", 20'000);
  const json report = work.report("a.map b.map");
  CHECK(report["delta"] == 0);
  CHECK(report["warnings"].dump().find("leaves out .arena") != std::string::npos);
  const Outcome gate = work.run("sizediff a.map b.map --max-growth 1KiB");
  CHECK(gate.status == 2);
  CHECK(gate.err.find(".arena") != std::string::npos);
  CHECK(work.run("sizediff a.map b.map --max-growth 16000").status == 0);
  CHECK(work.run("sizediff a.elf b.map --max-growth 0").status == 0);
  work.write("flash.yaml", "budgets: [{region: FLASH, max_size: 1KiB}]");
  CHECK(work.run("sizediff show b.map --budget flash.yaml").status == 2);
  CHECK(work.run("sizediff show b.elf --budget flash.yaml").status == 0);
}

// The snapshots are of link_with_all_traits, with and without its map, by sizediff 0.1.0.
TEST_CASE("a baseline of format 1 trips a budget for real growth, and not for how it was counted") {
  const Workspace work;
  link_with_all_traits(work, "same");
  link_with_all_traits(work, "larger", 4008);
  link_with_all_traits(work, "deeper", 4000, 1032);
  work.write("ram.yaml",
             "budgets: [{measure: ram, max_growth: 0}, {measure: load, max_growth: 0}]");
  work.write("region.yaml", "budgets: [{region: RAM, max_growth: 0}]");
  for (const std::string stored : {"version-1-firmware", "version-1-firmware-without-map"}) {
    const std::string base = shell_quoted(source_path("tests/snapshots/" + stored + ".snapshot"));
    INFO(stored);
    const auto status = [&](const std::string& rest) {
      return work.run("sizediff " + base + " " + rest).status;
    };
    CHECK(work.report(base + " same.elf --measure ram")["delta"] == 0);
    CHECK(work.report(base + " same.elf")["delta"] == 0);
    CHECK(status("same.elf --budget ram.yaml") == 0);
    CHECK(status("larger.elf --budget ram.yaml") == 1);
    CHECK(work.report(base + " deeper.elf --measure ram")["delta"] == 8);
    if (stored.ends_with("map")) continue;
    CHECK(status("same.elf --budget region.yaml") == 0);
    CHECK(status("deeper.elf --budget region.yaml") == 1);
    CHECK(work.report(base + " same.map --measure ram")["delta"] == 0);
  }
}

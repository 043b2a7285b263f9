// Findings by region, and bytes that go to another section or memory.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

// Each build differs from `old` by one definition. NAME.use has the linker's use of each region.
const Workspace& region_builds() {
  static const Workspace kFolder;
  [[maybe_unused]] static const bool kLinked = [] {
    kFolder.write("a.c", R"(
      CONST unsigned crc_table[TABLE] = {1, 2, 3};
      FAST unsigned buffer[500] = {FIRST};
      __attribute__((section(".dtcm"))) unsigned small[4];
      __attribute__((section(".iram.1"))) void isr(void) { __asm__(".fill 400, 1, 0"); }
      HOT __attribute__((naked)) void filter(void) { __asm__(".fill 800, 1, 0"); }
      void _start(void) { for (;;) buffer[small[0]] = crc_table[small[1]]; })");
    kFolder.write("a.ld", R"(
      MEMORY { FLASH (rx) : ORIGIN = 0x10000, LENGTH = 64K
               IRAM (rx) : ORIGIN = 0x40000, LENGTH = 1K
               DTCM (rw) : ORIGIN = 0x60000, LENGTH = 8K
               RAM (rw) : ORIGIN = 0x80000, LENGTH = 64K }
      SECTIONS { .text : { *(.text*) } > FLASH
                 .rodata : { *(.rodata*) } > FLASH
                 .iram.text : { *(.iram*) } > IRAM AT> FLASH
                 .data : { *(.data*) } > RAM AT> FLASH
                 .dtcm (NOLOAD) : { *(.dtcm) } > DTCM
                 .bss : { *(.bss*) } > RAM
                 /DISCARD/ : { *(.eh_frame) *(.note*) } })");
    kFolder.must_run(R"sh(
      build() {
        gcc -Os -w -fno-pic -fcf-protection=none -ffunction-sections -fdata-sections -c a.c \
          -DCONST=const -DTABLE=256 -DFAST= -DFIRST=0 -DHOT= "${@:3}" || exit
        ld -T $2 a.o -Map=$1.map -o $1.elf --print-memory-usage >$1.use || test -s $1.map || exit
      }
      sed 's/\*(.iram\*)/& *(.text.filter)/; s/\*(.text\*)/*(.text._start)/' a.ld >b.ld
      sed 's/FLASH/ROM/' a.ld >c.ld
      build old a.ld
      build renamed c.ld -DTABLE=300
      build variable a.ld -DCONST=
      build larger a.ld -DCONST= -DTABLE=300
      build initialised a.ld -DFIRST=1
      build fast a.ld '-DFAST=__attribute__((section(".dtcm")))'
      build hot a.ld '-DHOT=__attribute__((section(".iram.2")))'
      build scripted b.ld)sh");
    return true;
  }();
  return kFolder;
}

std::string output_on_regions(const std::string& arguments) {
  return region_builds().run("COLUMNS=110 sizediff " + arguments).out;
}

std::size_t count_in(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

// The first finding, which must be a move of so many bytes.
std::string move_in(const Json& findings, int bytes) {
  REQUIRE_FALSE(findings.empty());
  CHECK(findings[0]["kind"] == "moved");
  CHECK(findings[0]["delta"] == bytes);
  return findings[0]["summary"];
}

std::int64_t linkers_use(const std::string& build, const std::string& region) {
  const std::string table = region_builds().read(build + ".use");
  std::istringstream line(table.substr(table.find(" " + region + ":") + region.size() + 2));
  std::int64_t size = 0;
  std::string unit;
  line >> size >> unit;
  return unit == "KB" ? size * 1024 : size;
}

TEST_CASE("the findings of each region sum to the change that the linker reports") {
  for (const std::string build : {"variable", "larger", "initialised", "fast", "hot", "scripted"}) {
    const Json report = region_builds().report(fmt::format("old.map {}.map", build));
    for (const std::string region : {"FLASH", "IRAM", "DTCM", "RAM"}) {
      INFO(build, " ", region);
      std::int64_t sum = 0;
      for (const Json& finding : report["region_findings"].value(region, Json::array())) {
        sum += finding["delta"].get<std::int64_t>();
      }
      CHECK(sum == linkers_use(build, region) - linkers_use("old", region));
    }
  }
}

TEST_CASE("a table that loses its const has moved, and has not grown") {
  for (const char* files : {"old.elf variable.elf", "old.map variable.map"}) {
    const Json report = region_builds().report(files);
    const std::string summary = move_in(report["ram_findings"], 1024);
    CHECK(summary.starts_with("crc_table moved from FLASH to RAM (.rodata to .data)"));
    CHECK(has(summary, "Make it const"));
    CHECK(move_in(report["region_findings"]["RAM"], 1024) == summary);
    CHECK(count_in(output_on_regions(files), "crc_table moved") == 1);
  }
  CHECK(has(move_in(region_builds().report("variable.elf old.elf")["ram_findings"], -1024),
            "now const"));
}

TEST_CASE("what a table gains on its way is growth, and no part of the move") {
  const Json findings = region_builds().report("old.elf larger.elf")["region_findings"]["RAM"];
  move_in(findings, 1024);
  CHECK(findings.at(1)["kind"] == "resized");
  CHECK(findings.at(1)["delta"] == 44 * 4);
}

TEST_CASE("a buffer that gets an initialiser has moved into flash") {
  const Json report = region_builds().report("old.elf initialised.elf");
  const std::string summary = move_in(report["findings"], 2000);
  CHECK(summary.starts_with("buffer moved from .bss to .data"));
  CHECK(has(summary, "no longer all zero"));
  move_in(report["region_findings"]["FLASH"], 2000);
}

TEST_CASE("a move between two memories is told once, though no measure shows it") {
  const Json regions = region_builds().report("old.elf fast.elf")["region_findings"];
  CHECK(has(move_in(regions["DTCM"], 2000), "A section attribute puts it there"));
  move_in(regions["RAM"], -2000);
  const std::string text = output_on_regions("old.elf fast.elf");
  INFO(text);
  CHECK(has(text, "Why DTCM grew\n  +2,000  buffer moved from RAM to DTCM"));
  CHECK(count_in(text, "buffer moved") == 1);
}

TEST_CASE("a map tells a move by the linker script from one by an attribute") {
  const auto reason = [](const std::string& files) {
    return region_builds()
        .report(files)["region_findings"]["IRAM"][0]["summary"]
        .get<std::string>();
  };
  CHECK(reason("old.map hot.map").ends_with("A section attribute puts it there"));
  CHECK(reason("hot.map old.map").ends_with("It lost its section attribute"));
  CHECK(reason("old.map scripted.map").ends_with("The linker script now puts it there"));
}

TEST_CASE("every format leads with the region that overflows, and says why once") {
  region_builds().write("iram.yaml", "budgets:\n  - {region: IRAM, max_growth: 100}\n");
  for (const std::string budget : {"", " --budget iram.yaml"}) {
    const std::string text = output_on_regions("old.elf hot.map -o - -o hot.json" + budget);
    INFO(text);
    REQUIRE(has(text, "Why IRAM grew"));
    CHECK(text.find("Why ") == text.find("Why IRAM grew"));
    CHECK(has(text, "filter moved from FLASH to IRAM"));
    CHECK(count_in(text, "filter moved") == 1);
    const std::string comment = output_on_regions("comment hot.json --dry-run");
    INFO(comment);
    CHECK(has(comment, "### `IRAM` grew by"));
    REQUIRE(has(comment, "| why `IRAM` grew"));
    CHECK(comment.find("| why ") == comment.find("| why `IRAM` grew"));
    CHECK(count_in(comment, "filter moved") == 1);
  }
}

TEST_CASE("a renamed region changes by what was added to it, and nothing has moved") {
  const Json regions = region_builds().report("old.elf renamed.elf")["region_findings"];
  CHECK_FALSE(regions.contains("FLASH"));
  const Json& first = regions.at("ROM").at(0);
  CHECK(first["kind"] == "resized");
  CHECK(first["delta"] == 44 * 4);
  const std::int64_t growth = linkers_use("renamed", "ROM") - linkers_use("old", "FLASH");
  CHECK(has(output_on_regions("old.elf renamed.elf --format markdown"), "| `ROM` (was `FLASH`) |"));
  for (const std::int64_t limit : {growth - 1, growth}) {
    region_builds().write("rom.yaml",
                          fmt::format("budgets:\n  - {{region: ROM, max_growth: {}}}\n", limit));
    CHECK(region_builds().run("sizediff old.elf renamed.elf --budget rom.yaml").status ==
          (limit < growth ? 1 : 0));
  }
}

TEST_CASE("a renamed region is one row, and a filter takes it by either name") {
  const std::string pair = "old.elf renamed.elf --by region";
  for (const std::string filter : {"", " --filter region=ROM", " --filter region=FLASH"}) {
    const Json rows = region_builds().report(pair + filter)["rows"];
    REQUIRE(rows.size() == 1);
    CHECK(rows[0]["region"] == "ROM");
    CHECK(rows[0]["delta"] == 44 * 4);
  }
}

TEST_CASE("a filter for a region finds what runs there") {
  const auto symbols = [](const std::string& arguments) {
    const Json report = region_builds().report(arguments + " --by symbol");
    return report["rows"].dump();
  };
  CHECK(has(symbols("show hot.map --filter region=IRAM"), "filter"));
  CHECK(has(symbols("show hot.map --filter region=IRAM --measure load"), "filter"));
  CHECK_FALSE(has(symbols("show hot.map --filter region=IRAM"), "crc_table"));
  const std::string in_ram = symbols("show variable.elf --filter region=RAM");
  CHECK((has(in_ram, "crc_table") && has(in_ram, "buffer")));
  CHECK(region_builds().report("old.elf hot.map --filter region=IRAM")["findings"][0]["kind"] ==
        "moved");
}

}  // namespace
}  // namespace sizediff::test

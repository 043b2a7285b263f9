// Regions that lie side by side, against GNU ld's --print-memory-usage.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <sstream>

#include "read/elf_samples.h"
#include "read/map/map_samples.h"

using namespace sizediff;
using namespace sizediff::test;

namespace {

constexpr std::string_view kSource = R"(
.section .text, "ax"; .skip TEXT
.section .tables, "a"; .balign 128; .skip 20
.section .settings, "a"; .skip 40
.section .data, "aw"; .skip 100
.section .bss; .skip BSS
.section .fast, "aw"; .skip 52
)";

constexpr std::string_view kScript = R"(
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1K
  SETTINGS (r) : ORIGIN = 0x08000400, LENGTH = 1K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 1K
  RAM2 (rw) : ORIGIN = 0x20000400, LENGTH = 1K
}
SECTIONS {
  .settings : { *(.settings) } > SETTINGS
  .text : { *(.text) } > FLASH
  .tables : { *(.tables) } > FLASH
  .data : { *(.data) } > RAM AT > FLASH
  .bss (NOLOAD) : { *(.bss) } > RAM
  .fast : { *(.fast) } > RAM2 AT > FLASH
}
)";

// Returns the linker's table without its heading. The link may fail.
std::string link(const Workspace& work, int text, int bss) {
  work.write("app.s", kSource);
  work.write("app.ld", kScript);
  work.must_run(fmt::format("as --defsym TEXT={} --defsym BSS={} app.s -o app.o", text, bss));
  return work.run("LC_ALL=C ld -T app.ld app.o -Map=app.map --print-memory-usage | tail -n +2").out;
}

void check_regions(const Image& image, const std::string& table) {
  INFO(table);
  std::istringstream lines(table);
  for (const Region& region : image.provenance.regions) {
    std::string name;
    std::uint64_t used = 0;
    std::string rest;
    std::getline(lines >> name >> used, rest);
    CHECK(name == region.name + ":");
    CHECK(region.used == used);
  }
  CHECK(image.provenance.regions.size() == 4);
}

}  // namespace

TEST_CASE("data that opens the next region is stored, and is no overflow of the one before") {
  const Workspace work;
  const std::string table = link(work, 200, 600);
  const Image image = read_map_text(work.read("app.map"));
  check_regions(image, table);
  CHECK(total(image, Measure::Load) ==
        number_from(work, "size a.out | awk 'NR == 2 {print $1 + $2}'"));

  if (!has_program("ld.lld")) return;
  work.must_run("ld.lld -T app.ld app.o -Map=lld.map");
  check_regions(image_of({.path = work.path("lld.map"), .regions = image.provenance.regions}),
                table);
}

TEST_CASE("sections that overflow onto a neighbour count in their own region") {
  const Workspace work;
  for (const auto& [text, bss] : {std::pair(1100, 600), std::pair(200, 1100)}) {
    const std::string table = link(work, text, bss);
    check_regions(read_map_text(work.read("app.map")), table);
  }
}

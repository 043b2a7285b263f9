#include <doctest/doctest.h>

#include <string>

#include "firmware.h"

namespace sizediff::test {
namespace {

// RAM holds only `buffer`, and is 65,536 bytes long.
const Workspace& firmware() {
  static const Workspace kFolder;
  [[maybe_unused]] static const bool kLinked = [] {
    link_firmware(kFolder, "over", 9000, 65536 + 100);
    link_firmware(kFolder, "full", 1000, 65536);
    link_firmware(kFolder, "table", 3000, 64 + 512);
    link_firmware(kFolder, "buffer", 1000, 64 + 512);
    link_firmware(kFolder, "old", 1000, 64);
    return true;
  }();
  return kFolder;
}

std::string output_of(const std::string& arguments) {
  return firmware().must_run("sizediff " + arguments);
}

TEST_CASE("where ram is what changed, the text, Markdown and the comment say why") {
  const std::string text = output_of("old.elf buffer.elf -o - -o buffer.json");
  CHECK_MESSAGE((has(text, "Why ram grew") && has(text, "+512  buffer grew")), text);
  for (const char* arguments :
       {"old.elf buffer.elf --format markdown", "comment buffer.json --dry-run"}) {
    const std::string markdown = output_of(arguments);
    INFO(markdown);
    CHECK(has(markdown, "### `ram` grew by 512 bytes"));
    CHECK(has(markdown, "| **+512** | buffer grew |"));
  }
  const nlohmann::json report = firmware().report("old.elf buffer.elf");
  CHECK(report["measure"] == "load");
  CHECK(report["findings"].empty());
  CHECK(report["ram_findings"][0]["delta"] == 512);
}

TEST_CASE("ram is not explained where load changed more, or a measure is named") {
  CHECK(firmware().report("old.elf table.elf")["ram_findings"].empty());
  CHECK(firmware().report("old.elf buffer.elf --measure load")["ram_findings"].empty());
  CHECK(firmware().report("old.elf buffer.elf --filter symbol=table")["ram_findings"].empty());
}

TEST_CASE("an overflow of RAM is explained first, however much more load grew") {
  const std::string text = output_of("full.elf over.map");
  INFO(text);
  CHECK(text.starts_with("RAM is over by 100 bytes"));
  CHECK(has(text, "Why RAM grew\n  +100  buffer grew"));
  CHECK_FALSE(has(text, "Why ram grew"));
  // FLASH is now 90% full.
  CHECK(has(text, "Why FLASH grew\n  +8,000  table grew"));
}

TEST_CASE("a region that overflows breaks any budget, and cannot be accepted") {
  for (const std::string accept : {"", " --accept because"}) {
    const Outcome outcome = firmware().run("sizediff full.elf over.map --max-growth 1MB" + accept);
    CHECK(outcome.status == 1);
    CHECK(has(outcome.out, "Over budget: region RAM is 65,636 bytes, 100 over"));
  }
  CHECK(firmware().run("sizediff old.elf full.elf --max-growth 0").status == 0);
}

TEST_CASE("the text on firmware leaves out sizes on disk, unless one is the measure") {
  CHECK_FALSE(has(output_of("old.elf table.elf"), "stripped"));
  CHECK_FALSE(has(output_of("show old.elf"), "\nfile "));
  CHECK(has(output_of("old.elf table.elf --measure stripped"), "\nstripped "));
}

TEST_CASE("the table sets objects beside archives, and names the section of a stack") {
  firmware().must_run(R"(for size in 1024 4096; do
    sed "s|/DISCARD/|.stack (NOLOAD) : { . += $size; } > RAM /DISCARD/|" memory.ld >stack.ld &&
    ld -T stack.ld main.o lib/libtables.a -Map=stack$size.map -o stack$size.elf || exit; done)");
  const std::string shown = output_of("show stack1024.elf --measure ram");
  CHECK_MESSAGE((has(shown, "\nmain.o ") && !has(shown, "[none]")), shown);
  const std::string arguments = "stack1024.elf stack4096.elf --measure ram";
  const std::string text = output_of(arguments);
  INFO(text);
  CHECK(has(text, "\n[section .stack] "));
  CHECK(has(text, "+3,072  reserved space"));
  CHECK(firmware().report(arguments)["rows"][0]["symbol"] == "[none]");
}

TEST_CASE("where only one map has regions, a warning gives the options for the other") {
  firmware().must_run("ld -e _start main.o lib/libtables.a -Map=bare.map -o bare.elf");
  const std::string flash = " --region FLASH=0x10000:10000";
  const std::string ram = " --region RAM=0x80000:64K";
  const std::string command = "sizediff old.elf bare.elf";
  CHECK(has(firmware().run(command).err, "add" + flash + ram));
  CHECK(has(firmware().run(command + flash).err, "add" + ram));
  CHECK_FALSE(has(firmware().warnings_of(command + flash + ram), "--region"));
  CHECK(has(firmware().run("sizediff old.elf table.elf" + flash).err, "--region is not used"));
}

}  // namespace
}  // namespace sizediff::test

// Numbers in firmware that equal an address.
#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

void link_firmware(const Workspace& work, const std::string& source,
                   const std::string& flags = "") {
  work.write("app.cpp", source);
  work.must_run(fmt::format(
      "arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Os -fno-exceptions -fno-rtti -ffunction-sections "
      "-fdata-sections -c app.cpp {1} && arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb app.o "
      "--specs=nosys.specs -nostartfiles -T{0} -Wl,--gc-sections,-Map=app.map -o app.elf",
      shell_quoted(source_path("tests/trials/firmware.ld")), flags));
}

bool is_held_by(const Workspace& work, const std::string& symbol, const std::string& holder) {
  return mentions(work.report("why app.elf " + symbol)["chains"], holder);
}

TEST_CASE("half of a double in the C library is no pointer to the first variable in RAM") {
  if (!can_link_newlib()) return;
  const Workspace work;
  link_firmware(work, R"(
    #include <stdio.h>
    unsigned crc_table[256] = {1};
    __attribute__((noipa)) unsigned crc(int i) { return crc_table[i]; }
    int main(int i, char** v) { return sprintf(*v, "%f", 0.5 * crc(i)); })");
  REQUIRE(mentions(work.must_run("arm-none-eabi-nm app.elf"), "20000000 D crc_table"));
  CHECK(!is_held_by(work, "crc_table", "sprintf"));
  CHECK(mentions(work.report("savings app.elf --measure ram"), "Declare crc_table const."));
  // newlib has it under another name.
  CHECK(work.report("why app.elf malloc")["name"] == "_malloc_r");
}

TEST_CASE("an even number is no pointer to Thumb code, nor an odd one to a virtual table") {
  if (!can_link_newlib()) return;
  const Workspace work;
  const std::string source = R"(
    #define APART __attribute__((noipa))
    struct Shape { virtual int area(); } shape;
    int Shape::area() { return 7; }
    APART int target(int i) { return i + 1; }
    APART int scale(int i) { return i * FACTOR; }
    int main(int i, char**) { Shape* volatile it = &shape; return target(scale(it->area())); })";
  const auto holds_with = [&](const std::string& symbol, int offset) {
    link_firmware(work, source, "-DFACTOR=0x08123457");
    const std::string line = work.must_run("arm-none-eabi-nm app.elf | grep ' " + symbol + "$'");
    link_firmware(work, source, fmt::format("-DFACTOR='(0x{}+{})'", line.substr(0, 8), offset));
    REQUIRE(mentions(work.must_run("arm-none-eabi-nm app.elf"), line.substr(0, 8)));
    return is_held_by(work, symbol, "scale");
  };
  CHECK(!holds_with("_Z6targeti", 0));
  CHECK(holds_with("_Z6targeti", 1));
  CHECK(!holds_with("_ZTV5Shape", 5));
  CHECK(holds_with("_ZTV5Shape", 8));
}

}  // namespace
}  // namespace sizediff::test

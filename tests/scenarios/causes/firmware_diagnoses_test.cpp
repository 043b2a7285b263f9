// Diagnoses on Cortex-M firmware that is linked with newlib.

#include <fmt/format.h>

#include <string>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

constexpr const char* kPreamble = R"(
#include <assert.h>
#include <stdio.h>
#ifndef SAY
#define SAY(n)
#endif
#ifndef USED
#define USED 40
#endif
)";

// Forty functions that need no literal pool of their own.
std::string source() {
  std::string text = kPreamble;
  std::string calls;
  for (int i = 0; i < 40; ++i) {
    std::string steps;
    for (int step = 0; step <= i % 5; ++step) steps += fmt::format("*p ^= *p >> {}; ", step + 1);
    text += fmt::format(
        "__attribute__((noipa)) void f{0}(volatile int* p, int n) {{\n"
        "  assert(n != {0}); SAY({0});\n"
        "  for (int i = 0; i < n; ++i) {{ {1} if (*p > {0} + 3) *p = *p * 3 + i; }}\n}}\n",
        i, steps);
    calls += fmt::format("  if (USED > {0}) f{0}(&x, x);\n", i);
  }
  return text + "int main(void) {\n  volatile int x = 1;\n" + calls + "  printf(\"%d\", x);\n}\n";
}

struct Recipe {
  std::string flags;
  std::string link = "--specs=nano.specs -Wl,--gc-sections";
};

class Firmware {
 public:
  Firmware() { work.write("a.c", source()); }

  // Makes NAME.elf and NAME.map, and NAME-alone, which has no map beside it.
  void build(const std::string& name, const Recipe& recipe = {}) const {
    work.must_run(fmt::format(
        "cc='arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -DNDEBUG -ffunction-sections "
        "-fdata-sections'; $cc {1} -c a.c && $cc {1} a.o --specs=nosys.specs {2} "
        "-Wl,-Map={0}.map -o {0}.elf && cp {0}.elf {0}-alone",
        name, recipe.flags, recipe.link));
  }

  nlohmann::json compare(const Recipe& before, const Recipe& after) const {
    build("old", before);
    build("new", after);
    return work.report("old.elf new.elf");
  }

  Workspace work;
};

constexpr const char* kInputs[] = {"old.elf new.elf", "new.elf old.elf", "old.elf new.elf --quick",
                                   "old.map new.map", "old-alone new-alone"};

}  // namespace

TEST_CASE("literal pools that align every Thumb function are no change of optimisation") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  firmware.build("old");
  for (const char* flags : {"-UNDEBUG", "-fstack-protector-all"}) {
    firmware.build("new", {flags});
    REQUIRE(firmware.work.must_run("nm new.elf | grep -E ' f[0-9]+$' | grep -c '[014589cd] T'") ==
            "40\n");
    for (const std::string inputs : kInputs) {
      INFO(flags, " ", inputs);
      CHECK(!mentions(firmware.work.report(inputs)["diagnoses"], "optimization-differs"));
    }
  }
}

TEST_CASE("-O2 on Thumb is found from every kind of input") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  firmware.compare({}, {"-O2"});
  for (const std::string inputs : kInputs) {
    INFO(inputs);
    CHECK(kinds_of(firmware.work.report(inputs)) == "optimization-differs");
  }
}

TEST_CASE("-O2 on Thumb is found where only functions with a literal pool change their size") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  std::string text = "volatile int sink;\n";
  std::string calls;
  for (int i = 0; i < 24; ++i) {
    text +=
        fmt::format("__attribute__((noipa)) int g{0}(signed char* p) {{ return p[{0}]; }}\n", i);
    calls += fmt::format("g{}(0); ", i);
  }
  for (int i = 0; i < 8; ++i) {
    text += fmt::format(
        "__attribute__((noipa)) void f{0}(int n) {{\n"
        "  for (int i = 0; i < n; ++i) sink = sink / 7 + sink / 11 + {0};\n}}\n",
        i);
    calls += fmt::format("f{}(sink); ", i);
  }
  firmware.work.write("a.c", text + "int main(void) { " + calls + "}\n");
  const nlohmann::json report = firmware.compare({}, {"-O2"});
  const std::string unaligned = " | awk '/[2367abef] T g[0-9]+$/ {n++} END {print n + 0}'";
  REQUIRE(firmware.work.must_run("nm old.elf" + unaligned) == "12\n");
  REQUIRE(firmware.work.must_run("nm new.elf" + unaligned) == "0\n");
  CHECK(kinds_of(report) == "optimization-differs");
  CHECK(mentions(firmware.work.report("new-alone old-alone")["diagnoses"], "the old build aligns"));
}

TEST_CASE("copies of position-independent Arm code are found in a program with fixed addresses") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  // The functions are alike in pairs.
  std::string text = "static volatile int a, b;\n";
  std::string calls;
  for (int i = 0; i < 40; ++i) {
    text += fmt::format(
        "__attribute__((noipa)) void f{}(int n) {{ while (n--) {} = a * {} + b / n; }}\n", i,
        i % 4 < 2 ? "a" : "b", i / 4 + 3);
    calls += fmt::format("f{}(a); ", i);
  }
  firmware.work.write("a.c", text + "int main(void) { " + calls + "}\n");
  for (const std::string mode : {"", " -marm -mcpu=cortex-a7"}) {
    INFO(mode);
    firmware.build("new", {"-fPIC" + mode, "-nostdlib -Wl,-e,main,--gc-sections"});
    const nlohmann::json report = firmware.work.report("show new.elf");
    REQUIRE(kinds_of(report) == "foldable-code");
    CHECK(mentions(report["diagnoses"][0]["summary"], "20 functions are identical"));
  }
}

TEST_CASE("recorded flags outrank the alignment of functions") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  for (const std::string record : {"-g", "-frecord-gcc-switches"}) {
    INFO(record);
    CHECK(kinds_of(firmware.compare({record + " -Dnoipa=noinline"},
                                    {record + " '-Dnoipa=noinline,aligned(4),noipa' "
                                              "'-DSAY(n)=*p=n'"})) == "");
  }
}

TEST_CASE("link-time optimisation is named, by the map or by the debug info") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const nlohmann::json report = firmware.compare({}, {"-flto"});
  REQUIRE(kinds_of(report) == "optimization-differs");
  CHECK(report["diagnoses"][0]["summary"] ==
        "Optimisation differs: only the new build is optimised at link time (-flto).");
  CHECK(mentions(firmware.work.report("new.map old.map")["diagnoses"], "only the old build"));
  CHECK(kinds_of(firmware.work.report("show new.elf")) == "");

  firmware.compare({"-g -Dnoipa=unused"}, {"-g -Dnoipa=unused -flto '-DSAY(n)=*p=n'"});
  CHECK(mentions(firmware.work.report("old-alone new-alone")["diagnoses"],
                 "with -Os in the old build and with -Os -flto in the new"));
  CHECK(kinds_of(firmware.compare({"-flto"}, {"-flto -DUSED=30"})) == "");
}

TEST_CASE("what stays unused in a prebuilt C library is no part of no-gc-sections") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const nlohmann::json report = firmware.compare({"-DUSED=2"}, {"-DUSED=2", "--specs=nano.specs"});
  REQUIRE(kinds_of(report) == "no-gc-sections");
  check_near_rebuild(report["diagnoses"][0]["saving"], firmware.work, "new.elf", "old.elf");
  const std::string kept = firmware.work.must_run("nm old.elf");
  CHECK(mentions(report["diagnoses"][0]["evidence"], "symbol"));
  for (const nlohmann::json& evidence : report["diagnoses"][0]["evidence"]) {
    if (!evidence.contains("symbol")) continue;
    CHECK(kept.find(" " + evidence["symbol"].get<std::string>() + "\n") == std::string::npos);
  }

  const nlohmann::json alone = firmware.work.report("show new.elf");
  REQUIRE(kinds_of(alone) == "no-gc-sections");
  check_near_rebuild(alone["diagnoses"][0]["saving"], firmware.work, "new.elf", "old.elf");
  CHECK(kinds_of(firmware.work.report("show old.elf")) == "");
  CHECK(kinds_of(firmware.work.report("show old-alone")) == "");
}

TEST_CASE("the advice to remove unused code names each section that would go with it") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  firmware.work.write("a.c", source() + R"(
void tick(void) {}
__attribute__((section(".isr_vector"))) void* const vectors[16] = {(void*)0x20008000, main, tick};
__attribute__((section(".image_header"))) const int header[4] = {7};
)");
  firmware.work.write("a.ld",
                      "ENTRY(main) SECTIONS { .isr_vector 0x08000000 : { *(.isr_vector) } "
                      ".text : { *(.text*) *(.image_header) } .bss : { *(.bss*) end = .; } }");
  const std::string link = "--specs=nano.specs -nostartfiles -Ta.ld";
  firmware.compare({"-DUSED=2", link}, {"-DUSED=2", link + " -Wl,--gc-sections"});
  firmware.work.must_run("! nm new.elf | grep -E ' (vectors|header)$'");
  const nlohmann::json report = firmware.work.report("show old.elf");
  REQUIRE(kinds_of(report) == "no-gc-sections");
  CHECK(mentions(report["diagnoses"][0]["advice"], "KEEP() for .image_header and .isr_vector"));
}

TEST_CASE("the full C library in place of newlib-nano is another toolchain") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const nlohmann::json report = firmware.compare({}, {"", "-Wl,--gc-sections"});
  REQUIRE(kinds_of(report) == "toolchain-differs");
  CHECK(mentions(report["diagnoses"][0]["summary"], "was libc_nano.a and is libc.a"));
  CHECK(mentions(report["diagnoses"][0]["advice"], "--specs=nano.specs"));
  CHECK(kinds_of(firmware.work.report("new.map old.map")) == "toolchain-differs");
  CHECK(kinds_of(firmware.compare({}, {"", Recipe().link + " -u _printf_float"})) == "");
}

TEST_CASE("a logging macro that prints is a change of logging, and other printing is not") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const auto logs_in = [](int functions) {
    return Recipe{fmt::format(
        R"('-DSAY(n)=if (n < {}) printf("%s:%d: step " #n, __FILE__, __LINE__)')", functions)};
  };
  const nlohmann::json report = firmware.compare({}, logs_in(12));
  REQUIRE(kinds_of(report) == "logging-differs");
  CHECK(mentions(report["diagnoses"], "on in the new build only: 12 functions"));
  CHECK(mentions(firmware.work.report("new.elf old.elf")["diagnoses"], "in the old build only"));

  CHECK(kinds_of(firmware.compare(logs_in(12), logs_in(20))) == "");
  CHECK(kinds_of(firmware.compare({}, logs_in(2))) == "");
  CHECK(kinds_of(firmware.compare({}, {R"('-DSAY(n)=printf("result " #n " is %d", *p)')"})) == "");
  // Only the functions that are new print.
  CHECK(kinds_of(firmware.compare({"-DUSED=0"}, logs_in(40))) == "");
}

TEST_CASE("a change of assertions counts the calls of new functions apart") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const nlohmann::json report = firmware.compare({"-DUSED=30"}, {"-UNDEBUG"});
  REQUIRE(firmware.work.must_run("arm-none-eabi-readelf -r a.o | grep -c __assert_func") == "40\n");
  CHECK(mentions(report["diagnoses"],
                 "30 functions that are silent in the old build have 30 of the 40 calls"));
}

TEST_CASE("unwind tables in a C program are no exceptions") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  // A large frame takes more unwinding than .ARM.exidx has room for.
  const std::string frames = "'-DSAY(n)=volatile int big[9000]; big[n] = puts(0)'";
  const nlohmann::json report = firmware.compare({frames}, {frames + " -funwind-tables"});
  firmware.work.must_run("grep -q ARM.extab.text.f39 new.map");
  CHECK(kinds_of(report) == "");
  CHECK(kinds_of(firmware.work.report("old.map new.map")) == "");
}

TEST_CASE("page rounding is no cause in firmware, unless the question is about the file") {
  if (!can_link_newlib()) return;
  const Firmware firmware;
  const nlohmann::json report =
      firmware.compare({"", Recipe().link + " -Wl,-z,max-page-size=4096"},
                       {"", Recipe().link + " -Wl,-z,max-page-size=65536"});
  const auto stripped = [&](const std::string& name) {
    return std::stoi(firmware.work.must_run("arm-none-eabi-strip -o s " + name + "; stat -c %s s"));
  };
  REQUIRE(stripped("new.elf") - stripped("old.elf") > 4096);
  CHECK(kinds_of(report) == "");
  CHECK(kinds_of(firmware.work.report("old.elf new.elf --measure stripped")) == "page-rounding");
}

}  // namespace sizediff::test

// `why` and the library finding on real C libraries, whose members hold functions that nothing
// calls.

#include <fmt/format.h>

#include <string>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

constexpr const char* kFirmware = R"(
#include <stdio.h>
#include <stdlib.h>
volatile unsigned received;
char inbox[256];
void uart_handler(void) { inbox[received++ % 256] = 1; }
__attribute__((constructor)) void set_up(void) { received = 1; }
void reset(void) {
  received = (unsigned)malloc(inbox[received]);
  CALL;
  for (;;) {}
}
__attribute__((section(".isr_vector"), used))
const void* const vectors[] = {(void*)0x20008000, reset, uart_handler};
)";

constexpr const char* kScript = R"(
ENTRY(reset)
SECTIONS {
  . = 0x08000000;
  .isr_vector : { KEEP(*(.isr_vector)) }
  .text : { *(.text*) }
  .rodata : { *(.rodata*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  .init_array : { KEEP(*(.init_array*)) }
  . = 0x20000000;
  .data : { *(.data*) }
  .bss : { *(.bss*) *(COMMON) }
  end = .;
}
)";

// Null without the compiler or newlib-nano.
const Workspace* firmware() {
  static const Workspace work;
  if (!can_link_newlib()) return nullptr;
  static const bool built = [] {
    work.write("main.c", kFirmware);
    work.write("link.ld", kScript);
    work.must_run(R"-(
      link() {
        cc="arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb --specs=nano.specs --specs=nosys.specs"
        $cc -Os -ffunction-sections -fdata-sections -DCALL="$2" -c main.c &&
          $cc -nostartfiles -T link.ld main.o $3 -Wl,-Map=$1.map -o $1.elf
      }
      print='printf("%u", received)' gc=-Wl,--gc-sections
      link quiet '' $gc && link prints "$print" $gc && link floats "$print" "$gc -u _printf_float" &&
        link twice "$print; $print" $gc && link points 'received = (unsigned)printf' $gc &&
        link quiet_whole '' && link prints_whole "$print" && cp prints.elf alone.elf)-");
    return true;
  }();
  return built ? &work : nullptr;
}

std::string library_sentence(const Workspace& work, const std::string& pair) {
  return finding_of(work.report(pair), "library-added")["summary"];
}

}  // namespace

TEST_CASE("printf retains what a link of newlib without it saves") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  for (const char* name : {"printf", "'*-printf.o'"}) {
    INFO(name);
    const nlohmann::json why = work->report(fmt::format("why prints.elf {}", name));
    check_near_rebuild(why["retained"], *work, "prints.elf", "quiet.elf");
    CHECK(why["retained_is"] == "estimate");
  }
  check_near_rebuild(work->report("why prints_whole.elf printf")["retained"], *work,
                     "prints_whole.elf", "quiet_whole.elf");
  CHECK(work->report("why prints.elf _vfprintf_r")["retained"].get<std::int64_t>() <
        work->report("why prints.elf printf")["retained"]);
}

TEST_CASE("without a map, functions that nothing calls go with their neighbours") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  check_near_rebuild(work->report("why alone.elf printf")["retained"], *work, "prints.elf",
                     "quiet.elf");
  CHECK(mentions(work->must_run("sizediff why alone.elf printf"), "Less goes if it shares"));
}

TEST_CASE("what -u links is put down to the command line, and stays without its weak user") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  const nlohmann::json why = work->report("why floats.elf _printf_float");
  check_near_rebuild(why["retained"], *work, "floats.elf", "prints.elf");
  CHECK(why["chains"][0]["root"] == "command line or linker script");
  CHECK(!mentions(work->report("why floats.elf printf --top 0")["retains"], "_dtoa_r"));
  for (const char* pair : {"prints.elf floats.elf", "prints.map floats.map"}) {
    CHECK(library_sentence(*work, pair)
              .ends_with("; -u _printf_float on the command line, or the linker script, brings in "
                         "all of it"));
  }
}

TEST_CASE("a library finding counts calls only, and names the function as the caller does") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  CHECK(library_sentence(*work, "quiet.elf prints.elf")
            .ends_with("; one call to printf in reset brings in all of it"));
  CHECK(library_sentence(*work, "quiet.elf twice.elf")
            .ends_with("; 2 calls to printf in reset bring in all of it"));
  CHECK(library_sentence(*work, "quiet.elf points.elf")
            .ends_with("; the use of printf in reset brings in all of it"));
}

TEST_CASE("a chain has the name that was asked for, or else the map's") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  const auto second_link = [&](const std::string& name) -> std::string {
    return work->report("why prints.elf " + name)["chains"][0]["links"][1]["symbol"];
  };
  CHECK(second_link("printf") == "printf");
  CHECK(second_link("iprintf") == "iprintf");
  CHECK(second_link("_vfprintf_r") == "printf");
}

TEST_CASE("why tells handlers from initialisers, and gives no saving for the vector table") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  CHECK(work->report("why quiet.elf uart_handler")["chains"][0]["root"] == "interrupt handler");
  CHECK(work->report("why quiet.elf set_up")["chains"][0]["root"] == "initialiser");
  CHECK(work->report("why quiet.elf reset")["indispensable"] == "entry point");
  const nlohmann::json table = work->report("why quiet.elf vectors");
  CHECK(table["indispensable"] == "vector table");
  CHECK(table["retained"].is_null());
  CHECK(table["warnings"].empty());
}

TEST_CASE("why gives a buffer's RAM beside its load") {
  const Workspace* work = firmware();
  if (work == nullptr) return;
  const nlohmann::json why = work->report("why quiet.elf inbox");
  CHECK(why["ram"] == 256);
  CHECK(why["retained_ram"] == 256);
  CHECK(mentions(work->must_run("sizediff why quiet.elf inbox"),
                 "It has 0 bytes of load and 256 of ram."));
}

TEST_CASE(
    "a routine that shares its section with one in use saves nothing, and is not blamed alone") {
  if (!has_program("arm-none-eabi-gcc")) return;
  const Workspace work;
  work.write("a.c", "volatile double x;\nvoid _start(void) { x = VALUE; }\n");
  work.must_run(R"-(
    link() {
      arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -Os -nostdlib -DVALUE="$2" a.c -lgcc \
        -Wl,--gc-sections,-Map=$1.map -o $1.elf
    }
    link plain x && link divides 'x / x' && link both 'x * x / x')-");
  const nlohmann::json why = work.report("why both.elf __aeabi_dmul");
  CHECK(why["retained"].get<std::int64_t>() <=
        load_by_size(work, "both.elf") - load_by_size(work, "divides.elf"));
  CHECK(why["kept_by"] == "__aeabi_ddiv");
  check_near_rebuild(work.report("why divides.elf __aeabi_ddiv")["retained"], work, "divides.elf",
                     "plain.elf");
  CHECK(library_sentence(work, "plain.elf both.elf")
            .ends_with("; the use of __aeabi_dmul and __aeabi_ddiv in _start brings in all of it"));
}

TEST_CASE("a chain leads through unwind tables to the personality routine and to what is caught") {
  const Workspace work;
  work.write("a.cpp", R"(
    struct Fault {};
    void (*volatile work)();
    int main() { try { work(); } catch (Fault&) { return 1; } })");
  work.must_run("g++ -O2 a.cpp -static-libstdc++ -Wl,--gc-sections,-Map=a.map -o a.elf");
  for (const char* name : {"DW.ref.__gxx_personality_v0", "DW.ref._ZTI5Fault"}) {
    INFO(name);
    const nlohmann::json chain = work.report(fmt::format("why a.elf {}", name))["chains"][0];
    CHECK(chain["root"] == "entry point");
    CHECK(chain["links"][1]["symbol"] == "main");
    CHECK(chain["links"][2]["via"] == "unwind table");
  }
}

TEST_CASE("a function of a static glibc retains what a link without it saves") {
  const Workspace work;
  if (!work.must_run("gcc -print-file-name=libc.a").starts_with('/')) {
    report_skipped("gcc has no static C library");
    return;
  }
  work.write("main.c",
             "#include <regex.h>\n#include <time.h>\n"
             "int main(int argc, char** argv) { return CALL; }\n");
  work.must_run(R"-(
    link() { gcc -O2 -DCALL="$2" main.c -static -Wl,--gc-sections -Wl,-Map=$1.map -o $1.elf; }
    link none 0 && link regcomp 'regcomp((regex_t*)argv[1], argv[0], 0)' &&
      link strftime 'strftime(argv[0], argc, argv[1], (struct tm*)argv[2])')-");
  for (const char* name : {"regcomp", "strftime"}) {
    INFO(name);
    check_near_rebuild(work.report(fmt::format("why {0}.elf {0}", name))["retained"], work,
                       fmt::format("{}.elf", name), "none.elf");
  }
}

}  // namespace sizediff::test

#include "scenarios/planted_pair.h"

namespace sizediff::test {
namespace {

bool has_compiler(const std::string& compiler) {
  return has_program(compiler == "gcc" ? "g++" : "clang++");
}

bool can_look_inside(const std::string& target) {
  return is_built_to_decode(target) && can_build_for(target);
}

void check_with_and_without_debug_info(const std::string& target,
                                       const std::string& compiler = "gcc") {
  if (!can_look_inside(target) || !has_compiler(compiler)) return;
  for (const char* level : {"-O2", "-Os"}) {
    const PlantedPair pair(target, fmt::format("COMPILER={} OPT={} CXXFLAGS=-g", compiler, level));
    pair.check();
    pair.check(Input::WithoutDebugInfo);
    pair.check(Input::Archive);
  }
}

}  // namespace

TEST_CASE(
    "planted bytes land in their rows on x86-64, whatever the compiler, level, logging and "
    "linker") {
  for (const char* compiler : {"gcc", "clang"}) {
    if (!has_compiler(compiler)) continue;
    for (const char* level : {"-O2", "-O3", "-Os"}) {
      for (const int logging : {1, 0}) {
        const std::string settings =
            fmt::format("COMPILER={} OPT={} LOGGING={}", compiler, level, logging);
        PlantedPair("host", settings, "LINKER=bfd").check_linked_and_not();
        if (has_program("ld.lld")) PlantedPair("host", settings, "LINKER=lld").check();
      }
    }
  }
}

TEST_CASE(
    "planted bytes land in their rows with a stripped file and its map, and in their operators "
    "with maps alone") {
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    if (!has_program("ld." + linker)) continue;
    for (const char* settings :
         {"COMPILER=gcc OPT=-Os LOGGING=1", "COMPILER=gcc OPT=-O2 LOGGING=0"}) {
      const PlantedPair pair("host", settings, "LINKER=" + linker);
      pair.check(Input::Stripped);
      pair.check(Input::MapAlone);
    }
  }
}

TEST_CASE("planted bytes land in their rows on AArch64") {
  check_with_and_without_debug_info("aarch64", "gcc");
  check_with_and_without_debug_info("aarch64", "clang");
}

TEST_CASE("planted bytes land in their rows in a folder and in a package, on each processor") {
  for (const char* target : {"host", "aarch64", "cortex-m4", "cortex-m0", "rv32", "rv64"}) {
    if (!can_look_inside(target)) continue;
    const PlantedPair pair(target, target == std::string("host")
                                       ? "COMPILER=gcc OPT=-Os LOGGING=1"
                                       : "COMPILER=gcc OPT=-Os CXXFLAGS=-g");
    pair.check(Input::Folder);
    pair.check(Input::Package);
  }
}

TEST_CASE("planted bytes land in their rows in Thumb-2") {
  check_with_and_without_debug_info("cortex-m4");
}

TEST_CASE("planted bytes land in their rows in Thumb-1") {
  check_with_and_without_debug_info("cortex-m0");
}

TEST_CASE("planted bytes land in their rows on Cortex-M55") {
  check_with_and_without_debug_info("cortex-m55");
}

TEST_CASE("planted bytes land in their rows on RISC-V" *
          doctest::skip(!is_built_to_decode("rv32"))) {
  check_with_and_without_debug_info("rv32");
  check_with_and_without_debug_info("rv64");
}

TEST_CASE("planted bytes land in their rows in stripped firmware, which has no mapping symbols") {
  for (const char* target : {"cortex-m4", "cortex-m0", "rv32"}) {
    if (can_look_inside(target))
      PlantedPair(target, "COMPILER=gcc OPT=-Os CXXFLAGS=-g").check(Input::Stripped);
  }
}

TEST_CASE("planted bytes land in their rows in x86-64 code of other shapes") {
  const std::string selecting =
      "SELECT_DTYPES=1 DTYPES='_softmax.out=BFloat16,Float mul.out=Long,Float "
      "embedding.out=Double,Int,Float'";
  PlantedPair("host", selecting).check_linked_and_not();
  PlantedPair("host", selecting + " FOLD_SELECTION=1 OPT=-O2").check();
  PlantedPair("host", "OPT=-O2 DEFAULT_RETURNS=1 LOGGING=0 SECTIONS= CXXFLAGS=-fno-pie",
              "LDFLAGS=-no-pie")
      .check_linked_and_not();
}

TEST_CASE(
    "planted bytes land in their rows with calls through registers, millicode and any origin") {
  if (can_look_inside("cortex-m4")) {
    PlantedPair("cortex-m4", "CXXFLAGS=-mlong-calls DEFAULT_RETURNS=1", "FLASH_ORIGIN=0")
        .check_linked_and_not();
  }
  if (can_look_inside("rv32")) {
    PlantedPair("rv32", "LOGGING=0 CXXFLAGS=-msave-restore", "FLASH_ORIGIN=0x80000000")
        .check_linked_and_not();
  }
}

// Clang outlines at -Oz, turns switches into tables of pointers, and registers kernels with stmib.
TEST_CASE("planted bytes land in their rows in what Clang makes for Arm") {
  if (!has_compiler("clang")) return;
  if (can_look_inside("aarch64"))
    PlantedPair("aarch64", "COMPILER=clang OPT=-Oz").check_linked_and_not();
  if (can_look_inside("cortex-m4"))
    PlantedPair("cortex-m4", "COMPILER=clang OPT=-Oz").check_linked_and_not();
  if (can_look_inside("cortex-a7"))
    PlantedPair("cortex-a7", "COMPILER=clang OPT=-O2").check_linked_and_not();
}

TEST_CASE("planted bytes land in their rows where kernels reach the runtime through veneers") {
  if (!can_look_inside("cortex-m4")) return;
  // RAM is out of a branch's reach from flash.
  const PlantedPair pair("cortex-m4", "COMPILER=gcc OPT=-Os CXXFLAGS=-g",
                         "LINKER_SCRIPTS='runner/core_in_ram.ld runner/bare_metal.ld'");
  CHECK(
      Workspace().must_run("arm-none-eabi-nm " + shell_quoted(pair.build().elf)).find("_veneer") !=
      std::string::npos);
  pair.check();
}

TEST_CASE("planted bytes land in their rows in stripped firmware without function sections") {
  if (can_look_inside("cortex-m4")) PlantedPair("cortex-m4", "SECTIONS=").check(Input::Stripped);
}

}  // namespace sizediff::test

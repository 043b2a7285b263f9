// Builds of fixtures/. Each is compiled once and kept for later tests and later runs, in the folder
// test-fixtures of the build, or in $SIZEDIFF_FIXTURE_CACHE.
#pragma once

#include <string>

namespace sizediff::test {

struct FixtureBuild {
  std::string elf;
  std::string map;
  // The objects and the archives.
  std::string objects;
};

// `settings` are shell words for fixtures/Makefile: "SELECT_DTYPES=1 OPERATORS='add.out mm.out'".
// Builds that differ only in `link_settings` (LINKER, LDFLAGS, GC_SECTIONS, FLASH_SIZE) share their
// objects. The files are shared among tests: copy them before changing them.
FixtureBuild build_fixture(const std::string& settings = "", const std::string& link_settings = "");

// The demo pair.
inline FixtureBuild op_selective_fixture() { return build_fixture(); }
inline FixtureBuild dtype_selective_fixture() { return build_fixture("SELECT_DTYPES=1"); }

// What the names of binutils start with for one of the Makefile's TARGETs.
std::string tool_prefix(const std::string& target);

// Whether the compiler for a TARGET is installed. Where it is not, says that
// the test is skipped.
bool can_build_for(const std::string& target);

// As can_build_for, for firmware that links newlib.
bool can_link_newlib();

// Whether this build of sizediff is meant to decode a TARGET's code; RISC-V needs Capstone 5. This
// is no skip: processors_test.cpp checks what a build without it does.
bool is_built_to_decode(const std::string& target);

}  // namespace sizediff::test

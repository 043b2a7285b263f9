#include <doctest/doctest.h>
#include <fmt/format.h>

#include "elf_samples.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

// Of the ranges that overlap the symbol.
std::string names_in(const Image& image, const std::vector<DebugRange>& ranges,
                     std::string_view symbol_name) {
  const Symbol& symbol = symbol_named(image, symbol_name);
  std::string_view last;
  std::string names;
  for (const DebugRange& range : ranges) {
    if (range.address >= symbol.address + symbol.size ||
        range.address + range.size <= symbol.address)
      continue;
    if (std::exchange(last, image.texts[range.name]) != image.texts[range.name]) names += last;
  }
  return names;
}

void check_debug_info(const Image& image) {
  CHECK(image.provenance.detail.debug_info);
  CHECK(names_in(image, image.sources, "guarded") == "hosted.cpp");
  CHECK(names_in(image, image.sources, "zeros") == "hosted.cpp");
  CHECK(names_in(image, image.inlined_calls, "guarded") == "_Z5twicei");
  CHECK(names_in(image, image.inlined_calls, "main") == "");
  CHECK_FALSE(has_warning(image, "debug"));
}

TEST_CASE("DWARF 4 and 5 give sources and inlined calls, however they are compressed") {
  const Workspace work;
  write_samples(work);
  for (const std::string compile : {"g++ -gdwarf-4", "g++ -gdwarf-5", "clang++ -gdwarf-5"}) {
    if (!has_program(compile.substr(0, compile.find(' ')))) continue;
    work.must_run(compile + " -O1 -ffunction-sections hosted.cpp -o app");
    for (const std::string method : {"none", "zlib", "zlib-gnu", "zstd"}) {
      INFO(compile, " ", method);
      const Outcome packing =
          work.run("objcopy --compress-debug-sections=" + method + " app packed");
      if (packing.status != 0 && method == "zstd") {
        report_skipped("objcopy cannot compress with zstd");
        continue;
      }
      REQUIRE(packing.status == 0);
      check_debug_info(image_of({work.path("packed")}));
    }
  }
}

TEST_CASE("DWARF gives the compiler's flags, and after LTO still each function's source") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ -g -Os -flto -rdynamic hosted.cpp -o app");
  const Image image = image_of({work.path("app")});
  CHECK(names_in(image, image.sources, "guarded") == "hosted.cpp");
  CHECK(image.provenance.compilations.at(0).command.find(" -Os") != std::string::npos);
}

TEST_CASE("the DWARF of 32-bit, big-endian firmware is read") {
  if (!has_program("clang") || !has_program("ld.lld")) return;
  const Workspace work;
  write_samples(work);
  work.must_run(
      "clang --target=powerpc-none-eabi -gdwarf-5 -c firmware.c && ld.lld firmware.o -o app");
  const Image image = image_of({work.path("app")});
  CHECK(names_in(image, image.sources, "on_tick") == "firmware.c");
  CHECK(names_in(image, image.sources, "data") == "firmware.c");
}

TEST_CASE("damaged DWARF is a warning, and DWARF beyond the limit of detail is not read") {
  const Workspace work;
  write_samples(work);
  work.write("noise", std::string(300, '\x7f'));
  work.must_run(
      "g++ -g hosted.cpp -o app && objcopy --update-section .debug_info=noise app damaged");
  CHECK(has_warning(image_of({work.path("damaged")}), "debug info cannot all be read"));
  const Image quick = image_of({work.path("app")}, {.debug_info = false});
  CHECK(quick.sources.empty());
  CHECK(quick.provenance.compilations.empty());
}

TEST_CASE("DWARF whose abbreviations are past a limit is not read, with a warning") {
  const Workspace work;
  // Every unit is one entry, of the last abbreviation in the one table.
  work.write("units.s", R"(
    .globl _start
    _start: .byte 0
    .section .debug_abbrev
    code = 0
    .rept ABBREVIATIONS
      code = code + 1
      .uleb128 code
      .byte 0x11, 0
      .fill 2 * ATTRIBUTES, 1, 0x19
      .byte 0, 0
    .endr
    .byte 0
    .section .debug_info
    .rept UNITS
      .long 2f - 1f
      1: .short 4
      .long 0
      .byte 8
      .uleb128 code
      2:
    .endr
  )");
  const auto image_with = [&](int units, int abbreviations, int attributes) {
    work.must_run(
        fmt::format("as --defsym UNITS={} --defsym ABBREVIATIONS={} --defsym ATTRIBUTES={} "
                    "units.s -o units.o && ld units.o -o app",
                    units, abbreviations, attributes));
    return image_of({work.path("app")});
  };
  CHECK_FALSE(has_warning(image_with(100, 1000, 30), "debug info"));
  CHECK(has_warning(image_with(1, 50'000, 0), "over the limit of 256 KiB"));
  CHECK(has_warning(image_with(1, 1, 257), "over the limit of 256 attributes"));
  CHECK(has_warning(image_with(1000, 20'000, 0), "abbreviations add up to many times its size"));
}

TEST_CASE("a stripped program takes its symbols and DWARF from a separate debug file") {
  const Workspace work;
  write_samples(work);
  work.must_run(
      "g++ -g -O1 hosted.cpp -Wl,--build-id=0xabcdef01 -o whole && mkdir far && "
      "objcopy --only-keep-debug whole far/symbols && strip whole -o app");
  const std::string app = work.path("app");
  CHECK_FALSE(image_of({app}).provenance.detail.symbol_table);

  INFO("by the option");
  const Image image = image_of({.path = app, .debug_file = work.path("far/symbols")});
  check_debug_info(image);
  CHECK(total(image, Measure::File) == work.read("app").size());

  INFO("by build id");
  work.must_run("mkdir -p .build-id/ab && cp far/symbols .build-id/ab/cdef01.debug");
  check_debug_info(image_of({app}));

  INFO("by debug link and its checksum");
  work.must_run(
      "g++ -g -O1 hosted.cpp -Wl,--build-id=none -o whole && mkdir .debug && "
      "objcopy --only-keep-debug whole .debug/symbols && "
      "objcopy -S --add-gnu-debuglink=.debug/symbols whole app");
  check_debug_info(image_of({app}));

  INFO("and never that of another build");
  CHECK(refusal_of({.path = app, .debug_file = work.path("far/symbols")})
            .find("is not the debug file of") != std::string::npos);
  work.must_run("echo >>.debug/symbols");
  CHECK(has_warning(image_of({app}), "names the debug file symbols"));
  CHECK(refusal_of({work.path("far/symbols")}).find("--debug-file") != std::string::npos);
}

}  // namespace
}  // namespace sizediff::test

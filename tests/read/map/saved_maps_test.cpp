// Maps as people save them, and as they get damaged.
#include <doctest/doctest.h>

#include <random>

#include "read/elf_samples.h"
#include "read/map/linker_map.h"
#include "read/map/map_samples.h"
#include "read/map/object_table.h"
#include "read/memory/parse_region.h"
#include "sizediff/error.h"

using namespace sizediff;
using namespace sizediff::test;

namespace {

std::string with_line_ends(std::string_view text, std::string_view end) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? end : std::string_view(&c, 1);
  return changed;
}

std::string as_utf16(std::string_view ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string label_of(std::string_view spelling) {
  ObjectTable objects;
  return objects[objects.named(spelling)].label;
}

}  // namespace

TEST_CASE("a map gives the same result however it was saved") {
  const std::string log =
      "[12/12] Linking app.elf\nmain.c:3:1: warning: unused (x)\n   3 | int x;\n"
      "Memory region         Used Size  Region Size  %age Used\n"
      "           FLASH:         188 B         1 KB     18.36%\n";
  for (const MapSample& sample : map_samples()) {
    const std::string text(sample.text);
    const std::string clean = everything_in(read_map_text(text));
    for (const std::string& saved :
         {with_line_ends(text, "\r\n"), with_line_ends(text, "  \t\n"), with_line_ends(text, "\r"),
          "\xef\xbb\xbf" + text, "\xff\xfe" + as_utf16(with_line_ends(text, "\r\n"), false),
          "\xfe\xff" + as_utf16(text, true), as_utf16(text, false), log + text, text + "\n\n",
          text + "make: Leaving directory '/work'\n", text.substr(0, text.size() - 1)}) {
      CHECK(looks_like_map(InputFile("x.map", saved)));
      CHECK(everything_in(read_map_text(saved)) == clean);
    }
  }
}

TEST_CASE("text that only speaks of linking is no map") {
  CHECK_FALSE(looks_like_map(InputFile("x.map", R"({"version":3,"sources":["a.js"]})")));
  CHECK_FALSE(looks_like_map(InputFile("x.map", "VERS_1 { global: f; local: *; };\n")));
  CHECK_FALSE(looks_like_map(InputFile("x.md", "Memory map\n----------\nFlash starts at 0.\n")));
  CHECK_THROWS_WITH_AS(read_map_text("hello\n"), doctest::Contains("x.map is not a linker map"),
                       Error);
}

TEST_CASE("an object's label does not depend on the host or on temporary names") {
  CHECK(label_of(R"(c:\app\build\..\obj/.\main.o)") == "C:/app/obj/main.o");
  CHECK(label_of("../../obj//main.o") == "../../obj/main.o");
  CHECK(label_of("/home/Jos\xe9/main.o") == "/home/José/main.o");
  CHECK(label_of("/\xd3\xc3\xbb\xa7/main.o") == "/\xd3\xc3\xbb\xa7/main.o");
  CHECK(label_of("/tmp/main-1a2b3c.o") == "main.o");
  CHECK(label_of("/tmp/ccAb12Cd.o") == label_of("/tmp/ccZz99Yy.o"));
  CHECK(label_of("obj/ccAb12Cd.o") == "obj/ccAb12Cd.o");
  CHECK(
      label_of("deps/libcore-0123456789abcdef.rlib(core-0123456789abcdef.core.1f-cgu.0.rcgu.o)") ==
      "libcore.rlib(core.rcgu.o)");
  for (const char* part : {"/tmp/ccM54glB.ltrans12.ltrans.o", "lto.tmp", "app.elf.lto.o",
                           "app.lto.3.o", "/tmp/lto-llvm-0a1b2c.o"}) {
    CHECK(label_of(part) == "[LTO]");
  }
}

TEST_CASE("a map that is cut short says where, and how many bytes have no object") {
  const std::string whole = map_sample("gnu");
  // The cut falls inside the size of ops::add, on line 35. 0x50 bytes of .text are left.
  const Image image =
      read_map_text(whole.substr(0, whole.find("0 libk.a(add.o)\n                0x08000030")));
  CHECK(has_warning(image, "x.map is cut short at line 35, in .text: 80 bytes have no object"));
  CHECK(total(image, Measure::Load) == 0x80);
  CHECK_THROWS_WITH_AS(read_map_text(whole.substr(0, whole.find("Memory Conf"))),
                       doctest::Contains("ends at line 13"), Error);
}

TEST_CASE("wherever a map of any dialect is cut, it gives the whole map's figures or says so") {
  for (const MapSample& sample : map_samples()) {
    // Nothing marks the end of MSVC's static symbols, which stand for its input sections.
    const auto figures = [&](const Image& image) {
      return std::tuple(total(image, Measure::Load), total(image, Measure::Ram),
                        sample.name == "msvc" ? 0 : image.input_sections.size());
    };
    const auto whole = figures(read_map_text(std::string(sample.text)));
    for (std::size_t size = 0; size < sample.text.size(); ++size) {
      if (size % 7 != 0 && sample.text[size - 1] != '\n') continue;
      try {
        const Image image = read_map_text(std::string(sample.text.substr(0, size)));
        if (find_warning(image.provenance.warnings, WarningKind::MapDamaged) != nullptr) continue;
        CHECK_MESSAGE(figures(image) == whole, sample.name, " cut at ", size);
      } catch (const Error& error) {
        CHECK(std::string_view(error.what()).starts_with("x.map"));
      }
    }
  }
}

TEST_CASE("a map that has lost the line of a section, or of an input section, says so") {
  const auto without_line = [](std::string text, std::string_view part) {
    const std::size_t start = text.rfind('\n', text.find(part));
    return read_map_text(text.erase(start, text.find('\n', start + 1) - start));
  };
  CHECK(has_warning(without_line(map_sample("gnu"), "0x08000020       0x10"), "16 bytes of .text"));
  CHECK(has_warning(without_line(map_sample("gnu"), "0x20000000        0x8 load"), "lost lines"));
  CHECK(has_warning(without_line(map_sample("lld"), "00000100     4 .bss"), "lost lines: 256"));
}

TEST_CASE("a line that is not understood is named, with the bytes that it leaves") {
  const std::string gnu = map_sample("gnu");
  CHECK(has_warning(read_map_text(replaced(gnu, "0x08000020       0x10", "0x08000020       0x1?")),
                    "line 33 was not understood, which leaves 16 bytes with no object"));
  CHECK(has_warning(
      read_map_text(replaced(gnu, "0x20000000        0x8 load", "0x2000#000        0x8 load")),
      "8 bytes uncounted"));
  CHECK(
      has_warning(read_map_text(replaced(map_sample("lld"), "00011010 0000001e", "00011010 ????")),
                  "line 6 was not understood"));
  CHECK(has_warning(
      read_map_text(replaced(map_sample("lld"), "00000100     4 .bss", "0000?100 4 .bss")),
      "256 bytes uncounted"));
  CHECK(has_warning(
      read_map_text(replaced(map_sample("armlink"), "0x00000010   Code", "0x00000010 ?")),
      "16 bytes with no object"));
  CHECK(has_warning(read_map_text(replaced(map_sample("iar"), "0x801'0040", "0x801'00?0")),
                    "was not understood"));
  CHECK(has_warning(read_map_text(replaced(map_sample("ti"), "0000000e", "000?000e")),
                    "14 bytes with no object"));
}

TEST_CASE("sizes past all reason are refused") {
  CHECK_THROWS_WITH_AS(read_map_text(replaced(map_sample("gnu"), "0x08000000       0x80",
                                              "0x08000000 0x10000000000")),
                       doctest::Contains("1 TiB"), Error);
}

TEST_CASE("a damaged map ends in a sound image or a refusal") {
  std::mt19937 random(4);
  const std::vector<std::string> scraps = {
      "ffffffffffffffff", "0", "\n", " ", "(", ")", " 0x", "[", ":"};
  for (const MapSample& sample : map_samples()) {
    int read = 0;
    for (int round = 0; round < 400; ++round) {
      std::string text(sample.text);
      for (unsigned edits = 1 + random() % 4; edits > 0; --edits) {
        const std::size_t at = random() % (text.size() + 1);
        const std::string piece = text.substr(random() % (text.size() + 1), random() % 200);
        text.replace(at, random() % 20,
                     random() % 2 == 0 ? piece : scraps[random() % scraps.size()]);
      }
      if (round % 8 == 0) text.resize(random() % (text.size() + 1));
      try {
        read_map_text(text);
        ++read;
      } catch (const Error& error) {
        CHECK(std::string_view(error.what()).starts_with("x.map"));
      }
    }
    CHECK(read > 100);
  }
}

TEST_CASE("--region takes numbers as a linker script writes them") {
  const Region flash = parse_region("FLASH=0x08000000:512K");
  CHECK(flash.name == "FLASH");
  CHECK(flash.origin == 0x08000000);
  CHECK(flash.length == 512 * 1024);
  CHECK(parse_region("RAM=4096:0x1B").length == 27);
  CHECK(parse_region("RAM=0:2MiB").length == 2 << 20);
  for (const char* bad :
       {"FLASH", "=0:1", "F=0", "F=x:1", "F=0:0", "F=0:1Q", "F=0xffffffffffffffff:2"}) {
    CHECK_THROWS_WITH_AS(parse_region(bad), doctest::Contains("NAME=ORIGIN:LENGTH"), Error);
  }
}

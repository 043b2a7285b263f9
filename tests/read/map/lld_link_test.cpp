// The maps of `lld-link /lldmap`, which have the columns of an old lld's.
#include <doctest/doctest.h>

#include "read/elf_samples.h"
#include "read/map/map_samples.h"

using namespace sizediff;
using namespace sizediff::test;

TEST_CASE("the map of lld-link /lldmap is whole, and its zero-filled variables store nothing") {
  if (!has_program("clang") || !has_program("lld-link")) return;
  const Workspace work;
  work.write("main.c", R"(
    int counts[52] = {1};
    int zeros[900];
    const char text[333] = "x";
    const char* names[] = {text, text};
    int start(int i) { return counts[i] + zeros[i] + names[i][i]; }
  )");
  work.must_run(
      "clang --target=x86_64-pc-windows-msvc -O1 -c main.c -o main.obj && "
      "lld-link /entry:start /subsystem:console main.obj /lldmap:app.map /out:app.exe");
  const std::string map = work.read("app.map");
  const Image image = read_map_text(map);
  CHECK(image.provenance.warnings.empty());
  CHECK(image.provenance.linker == Linker::LldLink);
  CHECK(total(image, Measure::Ram) == 52 * 4 + 2 * 8 + 900 * 4);
  CHECK(symbol_named(image, "zeros").size == 900 * 4);
  CHECK_FALSE(image.sections[symbol_named(image, "zeros").section].measures.has(Measure::Load));
  CHECK(image.sections[symbol_named(image, "counts").section].measures.has(Measure::Load));
  CHECK(section_named(image, ".reloc").measures.has(Measure::Load));

  const std::string cut = map.substr(0, map.find('\n', map.find(".text")) + 1);
  CHECK(has_warning(read_map_text(cut), "cut short"));
}

TEST_CASE("an old lld's map of an ELF file may start as one of lld-link does") {
  const Image image = read_map_text(
      "Address  Size     Align Out     In      Symbol\n"
      "00001000 00000010  4096 .text\n"
      "00001000 00000010  4096         main.o:(.text)\n"
      "00000000 00000030     1 .shstrtab\n");
  CHECK(image.provenance.linker == Linker::Lld);
}

#include <doctest/doctest.h>

#include <map>

#include "read/elf_samples.h"
#include "read/map/map_samples.h"

using namespace sizediff;
using namespace sizediff::test;

TEST_CASE("each dialect is told by its content, and read without a warning") {
  const std::map<std::string_view, std::string> linkers = {
      {"gnu", "GNU ld"},     {"avr", "GNU ld"},      {"gold", "gold"}, {"lld", "lld"},
      {"mold", "mold"},      {"armlink", "armlink"}, {"iar", "IAR"},   {"ti", "TI"},
      {"apple", "Apple ld"}, {"msvc", "MSVC"}};
  for (const MapSample& sample : map_samples()) {
    const Image image = read_map_text(std::string(sample.text));
    INFO(everything_in(image));
    CHECK(name_of(image.provenance.linker) == linkers.at(sample.name));
    CHECK(image.provenance.warnings.empty());
    CHECK_FALSE(image.provenance.measures.has(Measure::File));
  }
}

TEST_CASE("in a GNU map, zero-filled sections store nothing though they have a load address") {
  const Image image = read_map_text(map_sample("gnu"));
  CHECK(total(image, Measure::Load) == 0x80 + 0x334 + 8);
  CHECK(total(image, Measure::Ram) == 8 + 0x40 + 0x200);
  CHECK(region_named(image, "FLASH").used == 0x3bc);
  CHECK(region_named(image, "RAM").used == 0x248);
  const Section& data = section_named(image, ".data");
  CHECK(image.provenance.regions[data.stored_in].name == "FLASH");
  CHECK(image.provenance.regions[data.runs_in].name == "RAM");
}

TEST_CASE("a GNU map says why each member was linked, and what was discarded") {
  const Image image = read_map_text(map_sample("gnu"));
  const Object& puts = object_labelled(image, "libc.a(puts.o)");
  CHECK(puts.archive == "C:/Program Files (x86)/gcc/lib/libc.a");
  CHECK(puts.pulled_by == "app/main.o");
  CHECK(puts.pulled_for == "puts");
  CHECK(object_labelled(image, "libk.a(add.o)").pulled_for == "ops::add(int, int)");
  CHECK(object_labelled(image, "app/main.o").discarded == 0x1c + 4);
  CHECK(image.objects.size() == 3);
}

TEST_CASE("the pool of merged strings is no object's, and a row that went into it has no bytes") {
  const Image image = read_map_text(map_sample("gnu"));
  CHECK(bytes_of_object(image, "libk.a(add.o)") == 0x20 + 0x10);
  CHECK(bytes_of_object(image, "app/main.o") == 6 + 0x18 + 0x10 + 6 + 8 + 0x40);
}

TEST_CASE("input sections name the symbols that a map demangles or leaves out") {
  const Image image = read_map_text(map_sample("gnu"));
  CHECK(symbol_named(image, "_ZN3ops3addEii").size == 0x20);
  CHECK(symbol_named(image, "helper").size == 0x10);
  CHECK(symbol_named(image, "main.cold").size == 6);
  CHECK(symbol_named(image, "count").kind == SymbolKind::Variable);
  CHECK(image.symbols.size() == 7);
  // Strings and a jump table serve their functions, and are no variables of those names.
  REQUIRE(image.attachments.size() == 2);
  CHECK(image.attachments[0].serves == 0x08000008);
  CHECK(image.attachments[1].address == 0x080003a0);
  CHECK(image.attachments[1].serves == 0x08000030);
}

TEST_CASE("a function that is cold as a whole keeps its name") {
  const Image image = read_map_text(replaced(map_sample("gnu"), "unlikely.main", "unlikely.die"));
  CHECK(symbol_named(image, "die").size == 6);
}

TEST_CASE("MinGW names a function's section with a dollar sign") {
  const Image image = read_map_text(replaced(map_sample("gnu"), ".text.helper", ".text$helper"));
  CHECK(symbol_named(image, "helper").size == 0x10);
}

TEST_CASE("GNU ld's headings may be in any language") {
  std::string text = map_sample("gnu");
  text = replaced(text, "Archive member included to satisfy reference by file (symbol)",
                  "Membre d'archive inclu pour satisfaire la référence par fichier (symbole)");
  text = replaced(text, "Discarded input sections", "舍弃的输入节");
  text = replaced(text, "Memory Configuration", "Speicherkonfiguration");
  text = replaced(text, "Linker script and memory map", "Script de l'éditeur de liens");
  text = replaced(text, "load address", "adresse de chargement");
  text = replaced(text, "(size before relaxing)", "(松开之前的大小)");
  text = replaced(text, "Cross Reference Table", "交叉引用表");
  CHECK(everything_in(read_map_text(text)) == everything_in(read_map_text(map_sample("gnu"))));
}

TEST_CASE("on AVR the code at address 0 is loaded, and the note there is not") {
  const Image image = read_map_text(map_sample("avr"));
  CHECK(total(image, Measure::Load) == 0x90 + 6);
  CHECK(total(image, Measure::Ram) == 6 + 10);
  CHECK(region_named(image, "text").used == 0x96);
}

TEST_CASE("gold's fill is padding in code, and content in .interp") {
  const Image image = read_map_text(map_sample("gold"));
  CHECK(total(image, Measure::Load) == 0x1c + 0x30);
  CHECK(total(image, Measure::Ram) == 0x14);
  CHECK(image.input_sections[0].content == Content::Metadata);
  CHECK(image.input_sections[2].content == Content::Padding);
}

TEST_CASE("gold's headings may be in any language") {
  const std::string text = replaced(replaced(map_sample("gold"), "Memory map", "Carte mémoire"),
                                    "file header", "en-tête de fichier");
  CHECK(everything_in(read_map_text(text)) == everything_in(read_map_text(map_sample("gold"))));
}

TEST_CASE("lld's older columns are read, without mapping symbols or the Thumb bit") {
  const Image image = read_map_text(map_sample("lld"));
  CHECK(total(image, Measure::Load) == 0x2e + 8);
  CHECK(symbol_named(image, "main").address == 0x11000);
  CHECK(symbol_named(image, "ops::add(int, int)").size == 0x10);
  CHECK(object_labelled(image, "libk.a(add.o)").archive == "lib (2)/libk.a");
  CHECK(image.symbols.size() == 3);
}

TEST_CASE("mold's sizes are decimal, and its headers are no sections") {
  const Image image = read_map_text(map_sample("mold"));
  CHECK(total(image, Measure::Load) == 140);
  CHECK(symbol_named(image, "main").size == 100);
  CHECK(section_named(image, ".rodata.str").content == Content::String);
}

TEST_CASE("armlink's compressed data counts packed in flash and whole in RAM") {
  const Image image = read_map_text(map_sample("armlink"));
  CHECK(total(image, Measure::Load) == 0x3c + 0x208);
  CHECK(total(image, Measure::Ram) == 0x140 + 8);
  CHECK(region_named(image, "LR_FLASH").used == 0x3c);
  CHECK(region_named(image, "LR_QSPI").used == 0x208);
  CHECK(region_named(image, "RW_DTCM").used == 8);
  CHECK(symbol_named(image, "_ZN3ops3addEii").address == 0x08000000);
  CHECK(symbol_named(image, "[packed initial values]").size == 12);
  CHECK(object_labelled(image, "c_w.l(puts.o)").discarded == 12);
}

TEST_CASE("IAR's blocks count once, and its footnotes tell namesakes apart") {
  const Image image = read_map_text(map_sample("iar"));
  CHECK(total(image, Measure::Load) == 98 + 65'546);
  CHECK(total(image, Measure::Ram) == 1'032);
  CHECK(bytes_of_object(image, "dl7M_tln.a(exit.o)") == 0x1e);
  CHECK(bytes_of_object(image, "rt7M_tl.a(exit.o)") == 4);
  // Its variables, and their initial values in flash.
  CHECK(bytes_of_object(image, "D:/work/Debug/Obj/main.o") == 8 + 8);
  CHECK(symbol_named(image, "ops::leave(int, char const *)").address == 0x08010040);
  CHECK(region_named(image, "P1").used == 98 + 65'546);
  CHECK(region_named(image, "P2").length == 0x2000);
}

TEST_CASE("TI's .data is rebuilt from .cinit, and a bare colon repeats the library") {
  const Image image = read_map_text(map_sample("ti"));
  CHECK(total(image, Measure::Load) == 0x868);
  CHECK(total(image, Measure::Ram) == 0x130);
  CHECK(bytes_of_object(image, "rts.lib(div.obj)") == 0x20);
  CHECK(symbol_named(image, "divide").size == 0x20);
  CHECK(symbol_named(image, "fast").address == 0x20000000);
  CHECK(everything_in(image).find("__STACK_SIZE") == std::string::npos);
}

TEST_CASE("TI's linker for C2000 counts 16-bit words") {
  const Image image = read_map_text(replaced(map_sample("ti"), "TI ARM", "TMS320C2000"));
  CHECK(total(image, Measure::Load) == 2 * 0x868);
  CHECK(region_named(image, "FLASH").length == 2 * 0x2000);
}

TEST_CASE("a section that TI's linker could not place is named in a warning") {
  const Image image = read_map_text(replaced(map_sample("ti"), "00000000    00000840     ",
                                             "00000000    00000840  FAILED TO ALLOCATE"));
  CHECK(has_warning(image, "no memory had room for .text (2,112 bytes)"));
}

TEST_CASE("Apple's dead symbols take no room, and its names lose their underscore") {
  const Image image = read_map_text(map_sample("apple"));
  CHECK(total(image, Measure::Load) == 0x30 + 10);
  CHECK(total(image, Measure::Ram) == 0x100);
  CHECK(symbol_named(image, "_ZN3ops3addEii").size == 0x20);
  CHECK(symbol_named(image, "-[View loadWith:]").size == 0x10);
  CHECK(object_labelled(image, "libk.a(add.o)").discarded == 0x18);
}

TEST_CASE("MSVC's symbols reach to the next one of either table, and folded ones count once") {
  const Image image = read_map_text(map_sample("msvc"));
  CHECK(total(image, Measure::Load) == 0x80);
  CHECK(total(image, Measure::Ram) == 0x110);
  CHECK(symbol_named(image, "main").size == 0x30);
  CHECK(bytes_of_object(image, "other.obj") == 0x10);
  CHECK(bytes_of_object(image, "kernels(add.obj)") == 0x20);
  CHECK(bytes_of_object(image, "kernels(sum.obj)") == 0);
}

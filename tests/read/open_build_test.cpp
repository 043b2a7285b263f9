#include <doctest/doctest.h>
#include <fmt/format.h>

#include "elf_samples.h"

namespace sizediff::test {
namespace {

using namespace std::string_literals;

void check_refused(const std::string& path, const std::string& cause) {
  const std::string message = refusal_of({path});
  INFO(message);
  CHECK(message.find(path) != message.npos);
  CHECK(message.find(cause) != message.npos);
}

TEST_CASE("a foreign file is named for what it is") {
  const Workspace work;
  write_samples(work);
  work.must_run(
      "gcc -O1 -nostdlib -static -Wl,--build-id=none -T firmware.ld firmware.c -o app && "
      "for f in ihex srec binary; do objcopy -O $f -j .text app $f; done && "
      "tar cf whole app && head -c 400 whole >tar && gzip -c ihex >ihex.gz && head -c 5000 app "
      ">cut");
  check_refused(work.path("ihex"), "Intel HEX");
  check_refused(work.path("ihex.gz"), "Intel HEX");
  check_refused(work.path("srec"), "S-record");
  check_refused(work.path("binary"), "raw binary");
  check_refused(work.path("tar"), "tar file that is cut short");
  check_refused(work.path("cut"), "cut short");
  check_refused(work.path("firmware.c"), "not a linker map");
  check_refused(work.write("apple", "\xfe\xed\xfa\xce\0\0\0\x12"s), "Mach-O");
  check_refused(work.write("app.pdb", "Microsoft C/C++ MSF 7.00\r\n"), "PDB");
  check_refused(work.write("windows", "MZ\x90\0"s), "PE file");
  check_refused(work.write("script.so", "GROUP ( libc.so.6 )\n"), "linker script");
  check_refused(work.write("empty", ""), "is empty");
}

TEST_CASE("the map is found beside the program, however it is spelt, and only if it is a map") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ hosted.cpp -o app.elf -Wl,-Map=linked && gzip -k app.elf");
  work.write("app.map", "V1 { global: guarded; };\n");
  CHECK_FALSE(image_of({work.path("app.elf")}).provenance.map_path);
  for (const std::string name : {"app.elf.map", "app.MAP", "app.map.gz"}) {
    work.must_run(fmt::format("{} <linked >{}", name.ends_with("gz") ? "gzip" : "cat", name));
    CHECK(image_of({work.path("app.elf")}).provenance.map_path == work.path(name));
    CHECK(image_of({work.path("app.elf.gz")}).provenance.map_path == work.path(name));
    work.must_run("rm " + name);
  }
  work.must_run("mv linked failed.map");
  check_refused(work.path("failed.elf"), "pass its map alone: " + work.path("failed.map"));
}

TEST_CASE("under a limit of detail a build reads as its poorer copy does") {
  const Workspace work;
  write_samples(work);
  work.must_run(
      "g++ -g hosted.cpp -o app -Wl,-Map=app.map && strip app -o copy && cp app.map copy.map");
  const auto outline = [](const Image& image) {
    std::string text = fmt::format("{} objects, {} sources, load {}:", image.objects.size(),
                                   image.sources.size(), total(image, Measure::Load));
    for (const Symbol& symbol : image.symbols) {
      text += fmt::format(" {}@{:x}+{}", symbol.name, symbol.address, symbol.size);
    }
    return text;
  };
  for (const std::string poorer : {"copy", "app.map"}) {
    const Image expected = image_of({work.path(poorer)});
    CHECK(outline(image_of({work.path("app")}, expected.provenance.detail)) == outline(expected));
  }
  const Image as_stripped = image_of({work.path("app")}, {.symbol_table = false});
  CHECK(total(as_stripped, Measure::File) == work.read("app").size());
  CHECK(image_of({work.path("app.map")}, {.map = false}).objects.empty());
}

}  // namespace
}  // namespace sizediff::test

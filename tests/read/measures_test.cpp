#include <doctest/doctest.h>
#include <fmt/format.h>

#include "elf_samples.h"

namespace sizediff::test {
namespace {

// `tools` is what the names of the target's binutils start with. `size` knows nothing of code that
// runs from the RAM at 2^28, and takes the padding after the relocated constants for variables.
void check_against_binutils(const Workspace& work, const std::string& link,
                            const std::string& tools = "") {
  INFO(link);
  std::istringstream expected(work.must_run(fmt::format(
      "{0} -o out && {1}strip -o stripped out && ({1}size -A out; {1}size out) | awk '"
      "$1 == \".ramfunc\" && $3 == 2^28 {{ram += $2}} $1 == \".relro_padding\" {{ram -= $2}} "
      "END {{print $1 + $2, $2 + $3 + ram}}' && wc -c <out && wc -c <stripped",
      link, tools)));
  const Image image = image_of({work.path("out")});
  std::uint64_t size = 0;
  for (const Measure measure : {Measure::Load, Measure::Ram, Measure::File, Measure::Stripped}) {
    INFO(std::string(name_of(measure)));
    expected >> size;
    CHECK(total(image, measure) == size);
  }
  const Image stripped = image_of({work.path("stripped")});
  CHECK(total(stripped, Measure::Stripped) == size);
  CHECK(total(stripped, Measure::File) == size);
}

TEST_CASE("the measures equal those of size and strip, for each linker and kind of output") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ -g -O1 -fPIC -c hosted.cpp && strip -g -o plain.o hosted.o");
  for (const std::string linker : {"bfd", "gold", "lld", "mold"}) {
    if (!has_program("ld." + linker)) continue;
    for (const char* how : {"-pie hosted.o", "-no-pie plain.o -Wl,--emit-relocs",
                            "-shared hosted.o -Wl,-z,max-page-size=0x10000,-z,norelro"}) {
      check_against_binutils(work, fmt::format("g++ -fuse-ld={} {}", linker, how));
    }
  }
  check_against_binutils(work, "g++ -static plain.o");
  // In an object, strip 2.44 aligns no section to over 8 bytes, where 2.40 keeps each one's own.
  work.must_run(
      "objcopy --set-section-alignment '.*data*=8' --set-section-alignment '.*bss=8' hosted.o");
  check_against_binutils(work, "g++ -r hosted.o");
}

TEST_CASE("the measures of firmware equal those of size and strip, in either byte order") {
  const Workspace work;
  write_samples(work);
  const std::pair<std::string, std::string> targets[] = {
      {"", "-m32 -fno-pie -no-pie -Wl,--build-id=none"},
      {"arm-none-eabi-", "-mcpu=cortex-m4 -mthumb"},
      {"arm-none-eabi-", "-mbig-endian -Wl,-n"},
      {"riscv64-unknown-elf-", "-march=rv32imc -mabi=ilp32"},
      {"aarch64-linux-gnu-", "-mbig-endian -static"}};
  for (const auto& target : targets) {
    if (!has_program(target.first + "gcc")) continue;
    check_against_binutils(work,
                           fmt::format("{}gcc {} -g -O1 -nostdlib -T firmware.ld firmware.c",
                                       target.first, target.second),
                           target.first);
  }
}

TEST_CASE("strip adds the segment for RISC-V's attributes that an older lld leaves out") {
  if (!has_program("riscv64-unknown-elf-gcc") || !has_program("ld.lld")) return;
  const Workspace work;
  write_samples(work);
  check_against_binutils(
      work, "riscv64-unknown-elf-gcc -mno-relax -O1 -c firmware.c && ld.lld firmware.o",
      "riscv64-unknown-elf-");
}

TEST_CASE("an object with more sections than the ELF header can count is read whole") {
  const Workspace work;
  std::string source;
  for (int i = 0; i < 66'000; ++i)
    source += fmt::format(".section .d{0},\"aw\"\nv{0}: .byte 1\n", i);
  work.write("many.s", source);
  work.must_run("as many.s -o many.o");
  const Image image = image_of({work.path("many.o")});
  CHECK(total(image, Measure::Ram) == 66'000);
  CHECK(total(image, Measure::File) == work.read("many.o").size());
  CHECK(image.sections[symbol_named(image, "v65999").section].name == ".d65999");
}

TEST_CASE("bytes appended to a program count in its file, and strip drops them") {
  const Workspace work;
  write_samples(work);
  check_against_binutils(work,
                         "g++ hosted.cpp -o plain && head -c 999 plain | cat plain - >out; true");
  CHECK(bytes_in(image_of({work.path("out")}), "[appended data]") == 999);
}

TEST_CASE("a file without section headers still has its symbols, pointers and functions") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ -O1 -fPIC -shared -s hosted.cpp -o whole.so");
  std::string bytes = work.read("whole.so");
  bytes.replace(0x28, 8, 8, '\0');  // e_shoff
  const Image bare = image_of({work.write("bare.so", bytes)});
  const Image whole = image_of({work.path("whole.so")});

  CHECK(has_warning(bare, "no section headers"));
  CHECK(total(bare, Measure::File) == bytes.size());
  const std::uint64_t headers =
      bytes_in(bare, "[ELF header]") + bytes_in(bare, "[program headers]");
  CHECK(total(bare, Measure::Load) + headers ==
        number_from(work, "echo $(( $(readelf -lW whole.so | awk '/LOAD/ {print $5 \"+\"}') 0 ))"));
  CHECK(symbol_named(bare, "guarded").size == symbol_named(whole, "guarded").size);
  CHECK(bare.pointers.size() == whole.pointers.size());
  CHECK(bare.imports.size() == whole.imports.size());
  CHECK(bare.unwound_ranges.size() == whole.unwound_ranges.size());
}

}  // namespace
}  // namespace sizediff::test

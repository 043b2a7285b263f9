#include "elf_samples.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "sizediff/error.h"
#include "support/refusal.h"

namespace sizediff::test {

void write_samples(const Workspace& work) {
  work.write("hosted.cpp", R"(
extern "C" int puts(const char*);
thread_local int seen = 3;
thread_local char scratch[100];
char zeros[70000];
const char* names[] = {"one", "two"};
static int hidden[12] = {1};
__attribute__((always_inline)) inline int twice(int x) { if (x == 7) throw x; return puts("2") + x; }
extern "C" __attribute__((noinline)) int guarded(int x) {
  try { return twice(x) + hidden[x]++; } catch (int) { return 1; }
}
int (*table[])(int) = {guarded, guarded, guarded, guarded};
int main(int count, char**) {
  zeros[count] = scratch[count] = seen;
  return table[count](count) + puts(names[count]);
}
)");
  work.write("firmware.c", R"(
int data[50] = {1};
int zeros[900];
const char constants[333] = "x";
__attribute__((section(".ramfunc"), noinline)) int fast(int x) { return x * data[x]; }
__attribute__((noinline)) void on_tick(void) { zeros[data[0]] = constants[data[1]] + 0x12345678; }
void _start(void) { for (;;) data[2] += zeros[data[3]]; }
__attribute__((section(".handlers"), used))
void (*const handlers[])(void) = {(void (*)(void))0x20010000, _start, 0, on_tick};
)");
  work.write("firmware.ld", R"(
ENTRY(_start)
MEMORY { FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 256K
         RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
         FAST (rwx) : ORIGIN = 0x10000000, LENGTH = 64K }
SECTIONS {
  .text : { KEEP(*(.handlers)) *(.text*) } >FLASH
  .rodata : { *(.rodata*) } >FLASH
  .ARM : { *(.ARM.exidx*) } >FLASH
  .ramfunc : { *(.ramfunc) } >FAST AT>FLASH
  .data : { *(.data* .sdata*) } >RAM AT>FLASH
  .bss : { *(.bss* .sbss*) } >RAM
  .heap : { . += 0x400; } >RAM
}
)");
}

Image image_of(const BuildPaths& paths, const Detail& limit) {
  return read_image(open_build(paths, open_build_file(paths.path)), limit);
}

std::string refusal_of(const BuildPaths& paths) {
  return refusal_from([&] { image_of(paths); });
}

std::uint64_t total(const Image& image, Measure measure) {
  std::uint64_t sum = 0;
  for (const Section& section : image.sections) sum += section.measures.has(measure) * section.size;
  return sum;
}

std::uint64_t bytes_in(const Image& image, std::string_view name) {
  std::uint64_t sum = 0;
  for (const Section& section : image.sections) {
    if (section.name == name && section.measures.has(Measure::File)) sum += section.size;
  }
  return sum;
}

namespace {

template <typename Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Item& item) { return item.name == name; });
  REQUIRE_MESSAGE(found != items.end(), "nothing is named ", std::string(name));
  return *found;
}

}  // namespace

const Symbol& symbol_named(const Image& image, std::string_view name) {
  return named(image.symbols, name);
}

const Section& section_named(const Image& image, std::string_view name) {
  return named(image.sections, name);
}

bool has_warning(const Image& image, std::string_view part) {
  const std::vector<std::string> warnings = texts_of(image.provenance.warnings);
  return std::any_of(warnings.begin(), warnings.end(), [&](const std::string& warning) {
    return warning.find(part) != warning.npos;
  });
}

std::uint64_t number_from(const Workspace& work, const std::string& command) {
  return std::stoull(work.must_run(command), nullptr, 0);
}

}  // namespace sizediff::test

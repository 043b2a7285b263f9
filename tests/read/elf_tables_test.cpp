#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>

#include "elf_samples.h"

namespace sizediff::test {
namespace {

std::uint64_t attached(const Image& image, std::string_view section, const Symbol& symbol) {
  std::uint64_t sum = 0;
  for (const Attachment& attachment : image.attachments) {
    const bool serves = attachment.serves - symbol.address < symbol.size;
    if (serves && image.sections[attachment.section].name == section) sum += attachment.size;
  }
  return sum;
}

int count_pointers(const Image& image, const Symbol& from, const Symbol& to) {
  return std::count_if(image.pointers.begin(), image.pointers.end(), [&](const Pointer& pointer) {
    return pointer.at - from.address < from.size && pointer.target == to.address;
  });
}

bool is_unwound(const Image& image, const Symbol& function) {
  return std::any_of(image.unwound_ranges.begin(), image.unwound_ranges.end(),
                     [&](AddressRange range) {
                       return range.address == function.address && range.size >= function.size;
                     });
}

CodeMode mode_at(const Image& image, Address address) {
  CodeMode mode = CodeMode::Native;
  for (const ModeChange& change : image.mode_changes) {
    if (change.address <= address) mode = change.mode;
  }
  return mode;
}

Address address_in_nm(const Workspace& work, const std::string& file, const std::string& name) {
  return number_from(work,
                     fmt::format("nm {} | awk '$3 == \"{}\" {{print \"0x\" $1}}'", file, name));
}

TEST_CASE("a program's symbols come with their tables' entries, unwind entries and relocations") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ -O1 -fPIE -pie -frecord-gcc-switches hosted.cpp -o app");
  const Image image = image_of({work.path("app")});
  const Symbol& guarded = symbol_named(image, "guarded");
  const Symbol& table = symbol_named(image, "table");

  CHECK(guarded.address == address_in_nm(work, "app", "guarded"));
  CHECK(guarded.kind == SymbolKind::Function);
  CHECK(image.texts[symbol_named(image, "_ZL6hidden").source] == "hosted.cpp");
  CHECK(image.sections[symbol_named(image, "scratch").section].name == ".tbss");
  CHECK_FALSE(section_named(image, ".tbss").mapped);
  CHECK(attached(image, ".symtab", guarded) == 24);
  CHECK(attached(image, ".strtab", guarded) == sizeof "guarded");
  CHECK(attached(image, ".eh_frame_hdr", guarded) == 8);
  CHECK(
      attached(image, ".eh_frame", guarded) ==
      4 + number_from(work, fmt::format("readelf -wf app | awk '/pc={:016x}/ {{print \"0x\" $2}}'",
                                        guarded.address)));
  CHECK(attached(image, ".gcc_except_table", guarded) == bytes_in(image, ".gcc_except_table"));
  CHECK(attached(image, ".rela.dyn", table) == 4 * 24);
  CHECK(is_unwound(image, guarded));
  CHECK(count_pointers(image, table, guarded) == 4);
  CHECK(std::count_if(image.imports.begin(), image.imports.end(),
                      [](const Import& import) { return import.name == "puts"; }) == 1);

  CHECK(image.provenance.kind == BuildKind::Program);
  CHECK(image.provenance.needed_libraries.at(0) == "libstdc++.so.6");
  CHECK(image.provenance.toolchains.at(0).starts_with("GCC"));
  CHECK(image.provenance.compilations.at(0).command.find(" -O1") != std::string::npos);
  CHECK(has_warning(image, "-Wl,-Map="));
}

TEST_CASE("packed relocations give the pointers that plain ones give") {
  if (!has_program("clang") || !has_program("ld.lld")) return;
  const Workspace work;
  work.write("table.c", R"(
    static void near(void) {}
    void far(void);
    void (*table[200])(void) = {[0 ... 69] = near, [75] = near, [80 ... 84] = far, [190] = near};
  )");
  for (const char* target : {"aarch64-linux-android", "thumbv7-linux-androideabi"}) {
    work.must_run(fmt::format("clang --target={} -fPIC -c table.c", target));
    for (const char* packing :
         {"none", "android", "relr", "android+relr --use-android-relr-tags"}) {
      INFO(std::string(target), " ", std::string(packing));
      work.must_run(
          fmt::format("ld.lld -shared --pack-dyn-relocs={} table.o -o table.so", packing));
      const Image image = image_of({work.path("table.so")});
      CHECK(count_pointers(image, symbol_named(image, "table"), symbol_named(image, "near")) == 72);
      CHECK(image.imports.size() == 5);
      CHECK(image.provenance.kind == BuildKind::SharedLibrary);
    }
  }
}

TEST_CASE("Cortex-M firmware gives its profile, its Thumb code, its index and its handlers") {
  if (!has_program("arm-none-eabi-gcc")) return;
  const Workspace work;
  write_samples(work);
  const auto build = [&](const std::string& processor) {
    work.must_run(fmt::format(
        "arm-none-eabi-gcc -mcpu={} -mthumb -O1 -nostdlib -funwind-tables -T firmware.ld "
        "firmware.c -Wl,--defsym=__aeabi_unwind_cpp_pr0=0,--no-merge-exidx-entries -o app && "
        "arm-none-eabi-strip app -o stripped",
        processor));
    return image_of({work.path("app")});
  };
  CHECK(build("cortex-m55").target.armv8_1_m);
  CHECK_FALSE(build("cortex-a7").target.m_profile);
  const Image image = build("cortex-m0");
  const Symbol& on_tick = symbol_named(image, "on_tick");
  const Symbol& handlers = symbol_named(image, "handlers");

  CHECK(image.target.m_profile);
  CHECK_FALSE(image.target.armv8_1_m);
  CHECK(on_tick.address % 2 == 0);
  CHECK(image.entry == symbol_named(image, "_start").address);
  CHECK(mode_at(image, on_tick.address) == CodeMode::Thumb);
  // Thumb-1 keeps a 32-bit constant in a pool at the function's end.
  CHECK(mode_at(image, on_tick.address + on_tick.size - 1) == CodeMode::Data);
  CHECK(std::none_of(image.symbols.begin(), image.symbols.end(),
                     [](const Symbol& symbol) { return symbol.name.starts_with('$'); }));
  CHECK(attached(image, ".ARM", on_tick) == 8);
  CHECK(is_unwound(image, on_tick));
  CHECK(image.leading_vectors.address == handlers.address);
  CHECK(image.leading_vectors.size == handlers.size);
  CHECK(count_pointers(image, handlers, on_tick) == 1);

  const Image stripped = image_of({work.path("stripped")});
  CHECK(mode_at(stripped, handlers.address) == CodeMode::Data);
  CHECK(mode_at(stripped, on_tick.address) == CodeMode::Thumb);
}

TEST_CASE("RISC-V's global pointer is known from its symbol, or else from the start-up code") {
  if (!has_program("riscv64-unknown-elf-gcc")) return;
  const Workspace work;
  work.write("start.s",
             ".option norelax\n.globl _start\n_start: la gp, __global_pointer$\n"
             ".section .sdata\n.word 1\n");
  work.must_run(
      "riscv64-unknown-elf-gcc -nostdlib start.s -o app && "
      "riscv64-unknown-elf-strip app -o stripped");
  const Address expected = address_in_nm(work, "app", "__global_pointer$");
  CHECK(image_of({work.path("app")}).target.global_pointer == expected);
  CHECK(image_of({work.path("stripped")}).target.global_pointer == expected);
}

TEST_CASE("an object's relocations become pointers, and its unwind entries find their functions") {
  const Workspace work;
  write_samples(work);
  work.must_run("g++ -O1 -c hosted.cpp");
  const Image image = image_of({work.path("hosted.o")});
  const Symbol& guarded = symbol_named(image, "guarded");

  CHECK(count_pointers(image, symbol_named(image, "table"), guarded) == 4);
  CHECK(count_pointers(image, guarded, symbol_named(image, "_ZL6hidden")) > 0);
  CHECK(is_unwound(image, guarded));
  CHECK(attached(image, ".gcc_except_table", guarded) == bytes_in(image, ".gcc_except_table"));
}

}  // namespace
}  // namespace sizediff::test

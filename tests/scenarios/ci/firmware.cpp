#include "firmware.h"

#include <fmt/format.h>

namespace sizediff::test {

void link_firmware(const Workspace& folder, const std::string& name, int table_size,
                   int buffer_size) {
  folder.write("main.c", R"(
    extern const char table[];
    char buffer[BUFFER];
    void _start(void) { for (;;) *(volatile char*)buffer = table[*buffer]; })");
  folder.write("table.c", "const char table[TABLE] = {1};");
  folder.write("memory.ld", R"(
    MEMORY { FLASH (rx) : ORIGIN = 0x10000, LENGTH = 10000
             RAM (rw) : ORIGIN = 0x80000, LENGTH = 64K }
    SECTIONS { .text : { *(.text*) } > FLASH
               .rodata : { *(.rodata*) } > FLASH
               .bss : { *(.bss*) } > RAM
               /DISCARD/ : { *(.eh_frame) *(.note*) } })");
  folder.must_run(fmt::format(
      "mkdir -p lib && gcc -Os -fno-pic -DTABLE={1} -DBUFFER={2} -c main.c table.c && "
      "ar rcs lib/libtables.a table.o && "
      "{{ ld -T memory.ld main.o lib/libtables.a -Map={0}.map -o {0}.elf || test -s {0}.map; }}",
      name, table_size, buffer_size));
}

}  // namespace sizediff::test

#!/usr/bin/env bash
# Only readers know a file format. Later stages go by a section's Purpose, never by its name, and see
# none of a format's headers.
set -euo pipefail
cd "$(dirname "$0")/.."

sections='text|rodata|s?data|s?bss|tbss|got|i?plt|dyn(sym|str|amic)|interp|(gnu\.)?hash|gnu\.version'
sections+='|eh_frame|gcc_except_table|ARM\.ex|(pre)?init_array|fini_array|[cd]tors|rela?\.|z?debug_'
sections+='|symtab|strtab|note\.|isr_vector|vectors'
headers='<(elf|archive)\.h>|<LIEF/|<flatbuffers/|<(elfutils/libdw|dwarf)\.h>|"read/(elf|dwarf|archive|map/dialects)/|"read/pseudo_'

# format_1.cpp reads a file format of our own, which had only names.
if git grep -nE "\"\\.($sections)|#include ($headers)" -- 'src/*.cpp' 'src/*.h' \
  ':!src/read' ':!src/ledger/format_1.cpp'; then
  echo "These lines know a file format outside src/read. Give the fact a field in read/image.h." >&2
  exit 1
fi

// Separate debug files, as `objcopy --only-keep-debug` writes them: the symbol table and DWARF of a
// stripped build, and its section table without the sections' bytes.
#pragma once

#include <optional>

#include "base/input_file.h"
#include "read/companions.h"
#include "read/elf/elf_file.h"

namespace sizediff {

bool is_debug_file(const ElfFile& elf);

// The name in .gnu_debuglink; empty where there is none.
std::string_view debug_link(const ElfFile& elf);

// By debug link and by build id, beside the build and where GDB looks.
std::optional<InputFile> find_debug_file(const ElfFile& build, const BuildPaths& paths);

// Throws Error unless it is the debug file of this build, or its unstripped original.
InputFile open_debug_file(const ElfFile& build, const std::string& path);

// Gives the debug file's allocated sections the places in the image that the build's have.
void share_places(const ElfFile& build, ElfFile& debug);

}  // namespace sizediff

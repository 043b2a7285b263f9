// Android's system libraries and some distributions keep a small debug file inside a stripped one,
// compressed with xz, for backtraces. It names the functions that are not exported, and seldom
// more.
#pragma once

#include <optional>

#include "base/input_file.h"
#include "read/elf/elf_file.h"

namespace sizediff {

bool has_mini_debug_info(const ElfFile& elf);

// Nothing where there is none, or it is damaged or over the limit.
std::optional<InputFile> unpack_mini_debug_info(const ElfFile& elf);

}  // namespace sizediff

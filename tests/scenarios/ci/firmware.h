// A small program of known sizes for the tests of budgets and CI jobs.
#pragma once

#include <string>

#include "support/text.h"
#include "support/workspace.h"

namespace sizediff::test {

// Links NAME.elf and NAME.map for regions FLASH (10,000 bytes) and RAM. The archive libtables.a
// holds a constant `table` of `table_size` bytes, and main.o a zeroed `buffer` of `buffer_size`.
// The ELF is absent if FLASH overflows.
void link_firmware(const Workspace& folder, const std::string& name, int table_size,
                   int buffer_size = 64);

}  // namespace sizediff::test

// LIEF trusts the counts in a file, so a damaged one can make it crash, loop or fill memory. It
// therefore runs as a program of its own, under limits that grow with the input, and only plain
// tables come back. A run that reads no Mach-O or PE file never loads it.
#pragma once

#include <span>
#include <vector>

#include "base/input_file.h"
#include "read/lief/tables.h"

namespace sizediff {

// Whether that program was built, and lies where this one looks for its libraries.
bool has_lief();

// Both throw Error, naming `path`, without LIEF and where LIEF fails or passes a limit. A Mach-O
// file that it merely refuses has a `problem`.
std::vector<lief::MachOTables> parse_macho_files(std::string_view path,
                                                 std::span<const Bytes> files);
lief::PeTables parse_pe_file(const InputFile& file);

}  // namespace sizediff

// What made a build and what it runs on, by the marks that tools leave in it.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "ledger/ledger.h"

namespace sizediff {

// "GCC 12.2.0" for each spelling of it, whoever built that compiler and whenever. Empty for a text
// that names no compiler: some also leave command lines and the names of files in their marks.
std::string compiler_named_in(std::string_view text);

// The same for "LLD 14.0.6" and "mold 1.10.1".
std::string linker_named_in(std::string_view text);

// By the marks or else, with `by_debug_info`, by the producers of its units.
std::set<std::string> compilers_of(const Provenance& build, bool by_debug_info = false);

bool has_compiler(const Provenance& build, std::string_view name);

// GNU ld leaves no mark, so it is known by its map, or by a compiler's mark without a linker's.
Linker linker_of(const Provenance& build);

// Whether advice in the flags of GCC and GNU ld means anything to its tools.
bool takes_gnu_flags(const Provenance& build);

// Its file is not what goes to the device.
bool is_firmware(const Ledger& ledger);

}  // namespace sizediff

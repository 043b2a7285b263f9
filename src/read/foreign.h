// Files that people may take for a build, and that sizediff does not read.
#pragma once

#include <optional>
#include <string_view>

#include "base/vocabulary.h"

namespace sizediff {

struct ForeignFormat {
  // Completes "The file is ...".
  std::string_view name;
  // A sentence on what to pass instead.
  std::string_view advice;
  // For a row of a package, where such a file may hold code; else empty.
  std::string_view word;
  bool holds_files = false;
};

// Of an object with GCC's intermediate code only, which is an ELF file.
inline constexpr ForeignFormat kGccBytecode = {
    "GCC's LTO bytecode, which has no machine code until it is linked",
    "Pass the linked program, or compile with -ffat-lto-objects or without -flto."};

// By its first bytes.
std::optional<ForeignFormat> recognise_foreign(Bytes bytes);

// For a file that is none of ours. Throws the Error that says what it is instead.
[[noreturn]] void refuse_foreign(std::string_view path, Bytes bytes);

}  // namespace sizediff

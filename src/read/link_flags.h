// How each family of linkers spells what advice asks for.
#pragma once

#include <string_view>

#include "read/toolchain.h"

namespace sizediff {

struct LinkFlags {
  // The name of the map follows it directly.
  std::string_view map;
  std::string_view remove_unused;
  // What decides the exports, as a list in a sentence.
  std::string_view exports;
  // The compiler's.
  std::string_view no_exceptions = "-fno-exceptions";
  std::string_view no_rtti = "-fno-rtti";
};

constexpr bool links_windows(Linker linker) {
  return linker == Linker::Msvc || linker == Linker::LldLink;
}

// GNU's, for a linker that is not known to differ.
constexpr LinkFlags flags_of(Linker linker) {
  if (linker == Linker::Apple) {
    return {"-Wl,-map,", "-Wl,-dead_strip", "-fvisibility and -exported_symbols_list"};
  }
  if (links_windows(linker))
    return {"/MAP:", "/OPT:REF", ".def file and dllexport", "/EHs-c-", "/GR-"};
  return {"-Wl,-Map=", "-Wl,--gc-sections", "-fvisibility, version script and -rdynamic"};
}

}  // namespace sizediff

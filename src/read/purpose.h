// What a section is for, in terms that are the same for every file format. Later stages go by this
// and never by a section's name.
#pragma once

#include <cstdint>
#include <string_view>

namespace sizediff {

// Snapshots store these numbers, so a new one goes last.
enum class Purpose : std::uint8_t {
  // Code or data under a name that a script or its author chose.
  Custom,
  // Where compilers put code and data by default.
  General,
  // Constants that hold addresses, and are writable only so that the loader can set those.
  RelocatedConstants,
  // Code that jumps to imports, and the slots that it and other code load addresses from.
  Stubs,
  OffsetTable,
  // Pointers to functions that run before or after main, and those that the processor takes.
  Initializers,
  Vectors,
  // How to unwind each function, an index that the linker makes of that, and what to do on the way.
  UnwindEntries,
  UnwindIndex,
  ExceptionTables,
  // The loader's symbols, their names, and tables that have an entry for each: hashes and versions.
  DynamicSymbols,
  DynamicNames,
  DynamicIndex,
  // What tells a loader which libraries the file needs, and what else names an operating system.
  DynamicLinking,
  HostNote,
  // The rest is never loaded.
  Symbols,
  DebugInfo,
  Headers,
  // An archive member's copy of a group that an earlier member has too.
  RepeatedGroup,
  // The compiler's intermediate code, stored beside the machine code that was made of it.
  Bitcode,
};
inline constexpr Purpose kLastPurpose = Purpose::Bitcode;

// When a linker that removes unused sections keeps an input section. Snapshots store these too.
enum class Keeping : std::uint8_t {
  WhenUsed,
  // Strings or constants, which are merged with their like and so stay one by one.
  Merged,
  // It has a name of its author's choosing, so the linker script may keep it.
  ByScript,
  // Initialisers, sets that code walks from `__start_NAME`, and code that has a tracing probe.
  Always,
};

// What it points to runs without being called.
constexpr bool lists_entry_points(Purpose purpose) {
  return purpose == Purpose::Initializers || purpose == Purpose::Vectors;
}

// What a section's name says by convention, where no header says more.
Purpose purpose_by_name(std::string_view name);

}  // namespace sizediff

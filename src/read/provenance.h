// What a build says about itself as a whole. The readers find it, and the ledger keeps it for the
// stages that never see the files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/vocabulary.h"
#include "base/warning.h"
#include "read/toolchain.h"

namespace sizediff {

enum class BuildKind : std::uint8_t { Program, SharedLibrary, Object, Archive, MapAlone, Package };

// A file that a linker wrote, and one that a linker is yet to read. A map alone is neither.
constexpr bool is_linked(BuildKind kind) {
  return kind == BuildKind::Program || kind == BuildKind::SharedLibrary;
}
constexpr bool is_unlinked(BuildKind kind) {
  return kind == BuildKind::Object || kind == BuildKind::Archive;
}

// What the input can tell. Two builds are compared on what both have.
struct Detail {
  bool contents = true;      // the bytes themselves: false for a map alone
  bool symbol_table = true;  // a full symbol table, not only dynamic symbols
  bool map = true;           // which object each byte came from
  bool debug_info = true;    // DWARF
  bool code = true;          // functions are looked into: false under --quick
  bool variables = true;     // a symbol table names these too: false for .gnu_debugdata

  bool operator==(const Detail&) const = default;
};

constexpr Detail poorer_of(const Detail& a, const Detail& b) {
  const bool symbol_table = a.symbol_table && b.symbol_table;
  return {a.contents && b.contents, symbol_table,
          a.map && b.map,           a.debug_info && b.debug_info,
          a.code && b.code,         !symbol_table || (a.variables && b.variables)};
}

enum class RegionAccess : std::uint8_t { Unknown, ReadOnly, Writable };

// A memory region of the linker script.
struct Region {
  std::string name;
  Address origin = 0;
  std::uint64_t length = 0;
  // Up to the end of its last section, as the linker's --print-memory-usage counts it, and with
  // reserved space that the linker leaves out. Above `length` where the link overflowed.
  std::uint64_t used = 0;
  // What the script's attributes allow.
  RegionAccess access = RegionAccess::Unknown;
  // The part of `used` that the linker leaves out.
  std::uint64_t reserved = 0;
};

// Which of an object's symbols the map names. Snapshots hold these numbers.
enum class SymbolsListed : std::uint8_t { Globals, All, None };

// An input of the link.
struct Object {
  // The `object` label: a path, or `libx.a(y.o)` for an archive's member.
  std::string label;
  // The `archive` label, a path; empty outside archives.
  std::string archive;
  // The file's own name, without folder or archive: `y.o`.
  std::string member;
  // The map's record of why the member was linked: `pulled_by` (an object's label) referred to
  // `pulled_for`. Empty where unknown.
  std::string pulled_by;
  std::string pulled_for;
  // Bytes of its allocated input sections that the map lists as discarded.
  std::uint64_t discarded = 0;
  SymbolsListed symbols_listed = SymbolsListed::Globals;
  // The rules know it as a toolchain's library or start-up file, which its user does not compile.
  bool prebuilt = false;

  // What the linker was given.
  std::string_view linked_file() const { return archive.empty() ? member : archive; }
};

// How a part of the build was compiled: a DWARF producer or a recorded command line.
struct Compilation {
  std::string source;  // empty where the record does not say
  std::string command;
};

// How the relocations that the loader applies are stored. Snapshots hold these numbers.
enum class Packing : std::uint8_t { Unknown, Plain, Packed };

struct Provenance {
  std::string path;
  std::optional<std::string> map_path;
  BuildKind kind = BuildKind::Program;
  Detail detail;
  // The measures that this input can give.
  MeasureSet measures;
  Processor processor = Processor::Unknown;
  Linker linker = Linker::Unknown;
  // The step in which the stripped file grows; 0 where unknown.
  std::uint64_t page_size = 0;
  Packing packing = Packing::Unknown;
  // The bytes that packing the plain ones would save.
  std::uint64_t packable = 0;
  // The strings of .comment.
  std::vector<std::string> toolchains;
  std::vector<Compilation> compilations;
  std::vector<std::string> needed_libraries;
  // Whether the map's dialect lists discarded sections, so that none listed means none discarded.
  bool lists_discarded = false;
  // Whether it lists any that only the removal of unused sections discards.
  bool removes_unused = false;
  // Input sections of code in the map, and those among them that are named for one function.
  std::uint64_t code_input_sections = 0;
  std::uint64_t function_input_sections = 0;
  std::vector<Region> regions;
  std::vector<Warning> warnings;
};

}  // namespace sizediff

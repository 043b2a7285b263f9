// What LIEF finds in a Mach-O or PE file, as plain numbers that can pass from one process to
// another. They are the file's own word, so whoever reads them checks each place and index.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff::lief {

struct Range {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

// A part of Tables::text.
struct Name {
  std::uint32_t start = 0;
  std::uint32_t size = 0;
};

struct Tables {
  std::string text;
  // Why the file cannot be read; empty if it can.
  std::string problem;
  std::vector<Name> libraries;

  std::string_view operator[](Name name) const {
    return name.start <= text.size() ? std::string_view(text).substr(name.start, name.size) : "";
  }
};

struct MachOHeader {
  std::uint32_t file_type = 0;
  std::uint32_t flags = 0;
  std::uint32_t commands_size = 0;
  // Numbered as in LC_BUILD_VERSION.
  std::uint32_t platform = 0;
  std::uint64_t base = 0;
  std::uint64_t entry = 0;
  // Where its last segment ends in the file.
  std::uint64_t end = 0;
  Range encrypted;
  Range symbols;
  Range names;
  // "Apple ld 1167.4.1"
  Name linker;
};

struct MachOSection {
  Name segment;
  Name name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  Range relocations;
  std::uint32_t flags = 0;
  // Its segment's, when the program starts.
  std::uint32_t protection = 0;
};

struct MachOSymbol {
  std::uint64_t value = 0;
  // Into the file's table of names.
  std::uint32_t name = 0;
  std::uint16_t description = 0;
  std::uint8_t type = 0;
  std::uint8_t section = 0;
};

// The tables in __LINKEDIT, but for the symbols and their names.
enum class LinkTable : std::uint32_t {
  Rebases,
  Bindings,
  WeakBindings,
  LazyBindings,
  ChainedFixups,
  Exports,
  FunctionStarts,
  DataInCode,
  IndirectSymbols,
  Relocations,
  Signature,
  Hints,
};

struct MachOTable {
  Range range;
  LinkTable kind = LinkTable::Hints;
  // The wire has no byte without a value.
  std::uint32_t unused = 0;
};

// The loader puts an address at `at`. With neither a name nor a target, it is the one that the
// file holds there.
struct MachOLink {
  std::uint64_t at = 0;
  // With a name: where the file itself defines it, with the addend; else 0.
  std::uint64_t target = 0;
  Name name;
  LinkTable table = LinkTable::Rebases;
  std::uint32_t unused = 0;
};

struct MachOTables : Tables {
  MachOHeader header;
  std::vector<MachOSection> sections;
  std::vector<MachOSymbol> symbols;
  std::vector<MachOTable> tables;
  std::vector<MachOLink> links;
  std::vector<std::uint64_t> function_starts;
  std::vector<Range> data_in_code;

  void each_part(auto&& visit) {
    visit(text, problem, libraries, header, sections, symbols, tables, links, function_starts,
          data_in_code);
  }
};

// All of a PE file's addresses count from its base.
struct PeHeader {
  std::uint64_t base = 0;
  std::uint32_t machine = 0;
  std::uint32_t word_size = 0;
  std::uint32_t characteristics = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t entry = 0;
  std::uint32_t size = 0;
  std::uint32_t linker_major = 0;
  std::uint32_t linker_minor = 0;
  // Only Microsoft's linker writes one.
  std::uint32_t has_rich_header = 0;
  std::uint32_t section_count = 0;
  // These two are places in the file.
  Range symbols;
  Range signature;
  Range exports;
  Range relocations;
  Range functions;
  Range resources;
  Name pdb;
};

struct PeSection {
  Name name;
  std::uint32_t address = 0;
  std::uint32_t size = 0;
  std::uint32_t offset = 0;
  std::uint32_t stored = 0;
  std::uint32_t flags = 0;
};

struct PeImport {
  Name name;
  std::uint32_t slot = 0;
  // Its entry in the table of names to look up, and that name; 0 for none.
  std::uint32_t lookup = 0;
  std::uint32_t hint = 0;
};

struct PeExport {
  Name name;
  std::uint32_t address = 0;
};

struct PeRelocation {
  std::uint32_t at = 0;
  // Where its two bytes lie in the table.
  std::uint32_t entry = 0;
};

// An entry of the unwind table, in its order.
struct PeFunction {
  std::uint32_t start = 0;
  std::uint32_t size = 0;
  // The start of the function whose part it is, or its own.
  std::uint32_t whole = 0;
  // Its unwind codes, up to the data of its handler; 0 where the entry holds them.
  std::uint32_t codes = 0;
  std::uint32_t codes_size = 0;
  std::uint32_t handler = 0;
};

struct PeSymbol {
  Name name;
  std::uint32_t value = 0;
  std::int32_t section = 0;
  std::uint32_t storage_class = 0;
  // With the auxiliary ones.
  std::uint32_t entries = 0;
};

struct PeTables : Tables {
  PeHeader header;
  std::vector<PeSection> sections;
  std::vector<PeImport> imports;
  std::vector<PeExport> exports;
  std::vector<PeRelocation> relocations;
  std::vector<PeFunction> functions;
  std::vector<PeSymbol> symbols;

  void each_part(auto&& visit) {
    visit(text, problem, libraries, header, sections, imports, exports, relocations, functions,
          symbols);
  }
};

// The program takes the format's word and the size of each file on its input, a file after each
// size. At the end of its input it writes each file's parts: a list as its count and its items.
inline constexpr std::string_view kProgramName = "sizediff-lief";
inline constexpr std::string_view kMachOWord = "macho";
inline constexpr std::string_view kPeWord = "pe";
inline constexpr int kOutOfMemory = 3;

}  // namespace sizediff::lief

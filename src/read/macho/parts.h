// The steps that fill an image from a Mach-O file, in their order. Each throws Damage.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "read/file_cover.h"
#include "read/macho/macho_file.h"
#include "read/mapped_sections.h"

namespace sizediff {

// The tables that have no address, for giving their bytes to what they serve.
struct LinkTables {
  std::array<Table, static_cast<std::size_t>(lief::LinkTable::Hints) + 1> of_kind;
  // An object's.
  Table relocations;
  Table compact_unwind;

  Table& operator[](lief::LinkTable kind) { return of_kind.at(static_cast<std::size_t>(kind)); }
};

// Whether a linker puts it into the program's memory, as it does not debug info or bitcode.
bool is_loaded(const MachOFile& file, const lief::MachOSection& section);

// Covers all but the symbol table, whose sections add_symbol_tables makes. `on_disk` are the
// measures that count what the file stores.
LinkTables add_sections(const MachOFile& file, MeasureSet on_disk, Image& image);

// A linked file's pointers and imports, from either form of the loader's tables.
void add_fixups(const MachOFile& file, const MappedSections& space, LinkTables& tables,
                Image& image);

// Gives where each exception table lies, and its function, in order. `relocated` is as in
// UnwindTables::Form, and `listed` are the exception tables that an object's compact entries name.
std::vector<Pointer> add_unwind_tables(const MachOFile& file, const MappedSections& space,
                                       Index first_section, std::span<const Pointer> relocated,
                                       std::span<const Pointer> listed, Image& image);
// And the data among the code. They replace the unwound ranges, of which they are more.
void add_function_starts(const MachOFile& file, const MappedSections& space, LinkTables& tables,
                         Image& image);

// Whether more symbols are left than `strip` leaves, and whether they name the link's objects.
bool has_symbol_table(const MachOFile& file);
bool has_debug_map(const MachOFile& file);

// Without sizes. With `all` false, only those that `strip` leaves.
void add_symbols(const MachOFile& file, const MappedSections& space, bool all, Image& image);
// Where any symbol or label starts.
std::vector<Address> labelled_places(const MachOFile& file);

// The symbols' entries and names, and the export trie, each with the symbol that it serves.
// `imports` are the file's own.
void add_symbol_tables(const MachOFile& file, MeasureSet on_disk, const MappedSections& space,
                       std::span<const Import> imports, std::span<const Pointer> exception_tables,
                       LinkTables& tables, Image& image);

// The objects that were compiled with -g, and each of their symbols as an input section.
void add_debug_map(const MachOFile& file, const MappedSections& space, Image& image);

// Gives each Objective-C class the lists that describe it. The image's pointers are sorted.
void gather_classes(Image& image);

}  // namespace sizediff

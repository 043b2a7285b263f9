// A build as named ranges, whatever it was read from. The sections cover each measure exactly once.
// Everything else is a claim on a part of a section; claims may overlap or leave gaps, and later
// stages choose the owners.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.h"
#include "base/text_pool.h"
#include "base/vocabulary.h"
#include "read/calling_convention.h"
#include "read/provenance.h"
#include "read/purpose.h"

namespace sizediff {

enum class Architecture : std::uint8_t { Other, X86_64, AArch64, Arm, RiscV };

struct Target {
  Architecture architecture = Architecture::Other;
  std::uint8_t pointer_size = 8;
  bool big_endian = false;
  // Addresses are never plain constants in code or data: a PIE, a shared library or an object.
  bool position_independent = false;
  // From Arm's attributes.
  bool m_profile = false;
  bool armv8_1_m = false;
  // RISC-V's __global_pointer$; 0 where there is none.
  Address global_pointer = 0;
  CallingConvention convention;
};

// An output section, or a range that stands in for one and has a name in square brackets: the
// file's headers, a gap, or what only the stripped file would hold.
struct Section {
  std::string name;
  // Claims on the section count from here; 0 where it has no address.
  Address address = 0;
  std::uint64_t size = 0;
  // All `size` bytes, or empty where they are not at hand.
  Bytes bytes;
  // What its bytes are unless a claim knows better.
  Content content = Content::Data;
  // The measures that count it.
  MeasureSet measures;
  // Pointers can lead here. No two mapped sections overlap, so .tbss and overlays are not mapped.
  // The allocated sections of objects and archives are given made-up addresses.
  bool mapped = false;
  bool writable = false;
  Purpose purpose = Purpose::Custom;
  // Where its bytes are stored, if they are: its address, unless something copies them there.
  Address load_address = 0;
  // It sets addresses aside, but the linker was told to leave it out of the program: (COPY).
  bool reservation = false;
  // The measures for which a map alone leaves open whether they count it.
  MeasureSet in_doubt;
  // Into Provenance::regions.
  Index stored_in = kNoIndex;
  Index runs_in = kNoIndex;
  // In an archive or an object, the member that the whole section belongs to.
  Index object = kNoIndex;
  // Where it is not for the build's processor: `sm_86`.
  std::string architecture;
};

enum class SymbolKind : std::uint8_t { Function, Variable, Unknown };

struct Symbol {
  // As the file spells it, mangled wherever that is known, and without a symbol version.
  std::string_view name;
  // Without the Thumb bit.
  Address address = 0;
  // 0 where unknown: the symbol then reaches to the next claim.
  std::uint64_t size = 0;
  Index section = kNoIndex;
  // In Image::texts: the source file that the symbol table gives for a local symbol.
  Text source = Text::Empty;
  SymbolKind kind = SymbolKind::Unknown;
  bool local = false;
  bool weak = false;
  // Local only since the link: other objects could refer to it.
  bool hidden = false;
  // Other programs can reach it: defined in the dynamic symbol table, or global in an object.
  bool exported = false;
  // The format gives no size, so `size` reaches to the next name. Nameless data may lie in it.
  bool open_ended = false;
};

// What the map says that an object put at a place.
struct InputSection {
  std::string_view name;
  Address address = 0;
  std::uint64_t size = 0;
  Index section = kNoIndex;
  // kNoIndex for what the linker made itself.
  Index object = kNoIndex;
  // Padding covers the map's fill; String a section of merged strings.
  Content content = Content::Data;
};

// Bytes that serve whatever lies at an address: an unwind entry, an exception table, a relocation,
// a symbol table's entry and its name. Their content is their section's.
struct Attachment {
  Address address = 0;
  Address serves = 0;
  std::uint32_t size = 0;
  Index section = kNoIndex;
};

// A relocation makes the bytes at `at` refer to `target`. Without the Thumb bit.
struct Pointer {
  Address at = 0;
  Address target = 0;
};

// A relocation makes the bytes at `at`, usually a GOT slot, refer to a symbol of another file.
struct Import {
  Address at = 0;
  std::string_view name;
};

// A field of an object's section that the reader has filled in, as a linker would. Its bytes tell
// only where things were put, so they are no part of what a function or a table is.
struct Fixup {
  Address at = 0;
  // What it refers to, without the Thumb bit; 0 where that is unclear.
  Address target = 0;
  // Bit N stands for the byte at `at + N`.
  std::uint8_t bytes = 0;
};

struct AddressRange {
  Address address = 0;
  std::uint64_t size = 0;
};

// The unwind tables of some code refer to a personality routine, or to a type that is caught.
struct UnwindReference {
  Address code = 0;
  Address target = 0;
  std::uint32_t size = 0;
  // In Image::texts, where the format implies a routine and gives no address.
  Text name = Text::Empty;
};

// What lies in a code section from this address on: mapping symbols, and the Thumb bit of
// functions.
enum class CodeMode : std::uint8_t { Native, Thumb, Data };
struct ModeChange {
  Address address = 0;
  CodeMode mode = CodeMode::Native;
};

// A range that DWARF describes, with a name in Image::texts.
struct DebugRange {
  Address address = 0;
  std::uint64_t size = 0;
  Text name = Text::Empty;
};

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
};

// For each address of code, its line, and then those of the calls that it was inlined through. Past
// a limit on the work, later addresses get none.
using LineFinder = std::function<std::vector<std::vector<SourceLine>>(std::span<const Address>)>;

struct Fatbins;

struct Image {
  Provenance provenance;
  Target target;
  Address entry = 0;  // without the Thumb bit
  // A vector table that has no section of its own.
  AddressRange leading_vectors;
  std::vector<Section> sections;
  std::vector<Object> objects;

  // These five are in no particular order, and may repeat themselves.
  std::vector<Symbol> symbols;
  std::vector<InputSection> input_sections;
  std::vector<Attachment> attachments;
  // Code that an unwind entry covers: each is a function, or a part of one.
  std::vector<AddressRange> unwound_ranges;
  std::vector<UnwindReference> unwind_references;

  // Code that a tracing probe's note refers to, which makes the linker keep it.
  std::vector<Address> probes;

  // These are sorted by address.
  std::vector<Pointer> pointers;
  std::vector<Import> imports;
  // Only of objects whose code is looked into: see read/link/trial_link.h.
  std::vector<Fixup> fixups;
  std::vector<ModeChange> mode_changes;
  // Code and variables, named for the source file of their compilation unit.
  std::vector<DebugRange> sources;
  // Inlined calls, named for the callee (mangled where DWARF has that); an outer call comes before
  // those inside it.
  std::vector<DebugRange> inlined_calls;
  // Empty without debug info.
  LineFinder find_lines;
  // The GPU code in its sections, or null: see read/cuda/fatbins.h.
  std::shared_ptr<const Fatbins> fatbins;

  // What the views above point into.
  std::vector<InputFile> files;
  TextPool texts;
};

}  // namespace sizediff

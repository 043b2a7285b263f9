// What a map says, in the same terms for every dialect. Sizes are in bytes.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_file.h"
#include "base/text_pool.h"
#include "read/map/object_table.h"
#include "read/map/section_names.h"

namespace sizediff {

// An output section, or a part of one whose bytes all count in the same measures.
struct MapSection {
  std::string_view name;
  Address address = 0;
  Address load_address = 0;
  std::uint64_t size = 0;
  Content content = Content::Data;
  // It takes addresses in the running program.
  bool allocated = true;
  // It counts in `load`; and in `ram`, where the kind of its memory is not known.
  bool stored = true;
  bool writable = false;
  // Into ParsedMap::regions, where the dialect states them.
  Index stored_in = kNoIndex;
  Index runs_in = kNoIndex;
  // As in Section.
  bool reservation = false;
  MeasureSet in_doubt;

  bool is_copied() const { return load_address != address; }
};

// The size of a row or symbol whose map gives none.
inline constexpr std::uint64_t kToTheNextRow = ~std::uint64_t{0};

// An input section, or fill.
struct MapRow {
  std::string_view name;
  Address address = 0;
  std::uint64_t size = 0;
  Index section = kNoIndex;
  // kNoIndex for what the linker made itself.
  Index object = kNoIndex;
  SectionKind kind = SectionKind::Unknown;
  bool fill = false;
  // How much larger it is than it was in its object.
  std::uint32_t growth = 0;

  Address end() const { return address + size; }
};

// An input section of strings or constants that the linker merges, even one of which nothing is
// left.
struct MergedInput {
  std::string_view name;
  // As the map spells it.
  std::string_view object;
  Address address = 0;
  // In its object.
  std::uint64_t size = 0;
  Index section = kNoIndex;
};

struct MapSymbol {
  std::string_view name;
  // With the Thumb bit, where the map has it.
  Address address = 0;
  // 0 where the map does not say.
  std::uint64_t size = 0;
  Index section = kNoIndex;
  bool local = false;
  // The map says that it is no function, though it may lie among code.
  bool variable = false;
};

struct UnreadLine {
  std::uint64_t number = 0;
  // The section that it lies in; kNoIndex outside any.
  Index section = kNoIndex;
};

// How the map's sections relate to those of the linked file.
enum class Layout : std::uint8_t { ElfSections, ElfAddresses, NotElf };

struct ParsedMap {
  Linker linker = Linker::Unknown;
  Layout layout = Layout::ElfSections;
  Processor processor = Processor::Unknown;
  // Of C's `long`, where the map shows the class of its file.
  std::uint8_t long_size = 8;
  // The dialect gives each section's flags and regions, and how full each region is.
  bool states_flags = false;
  // Addresses are multiplied by it, for processors that address words.
  std::uint64_t bytes_per_address = 1;

  std::vector<MapSection> sections;
  // Once parse_map returns, these two are sorted by section and address, and rows do not overlap.
  std::vector<MapRow> rows;
  std::vector<MapSymbol> symbols;
  // In the order of the map.
  std::vector<MergedInput> merged_inputs;
  ObjectTable objects;
  bool lists_discarded = false;
  bool removes_unused = false;
  Address global_pointer = 0;
  // The sections whose LOADADDR the script asks for, as start-up code that copies them must.
  std::set<std::string_view> loaded_by_name;

  std::vector<Region> regions;

  // It reaches the line with which its linker ends the part that we read.
  bool complete = false;
  std::vector<UnreadLine> unread_lines;
  // Of rows that lie in no section, because the section's own line was not understood.
  std::uint64_t lost_bytes = 0;
  std::vector<Warning> warnings;

  // What the views above point into.
  InputFile text;
  TextPool made_names;

  // Returns kNoIndex, and adds nothing, if the section runs past the last address.
  Index add_section(const MapSection& section);
  // Leaves out an empty row, and cuts one to its section.
  void add_row(MapRow row);
  void add_fill(Index section, Address address, std::uint64_t size);
  void add_region(const Region& region, RegionAccess access = RegionAccess::Unknown);
  void note_unread(std::uint64_t line, Index section = kNoIndex);
  std::string_view keep(std::string_view name) { return made_names[made_names.intern(name)]; }
};

// Finds sections by address, for the dialects that list their symbols apart from them.
class SectionFinder {
 public:
  explicit SectionFinder(const std::vector<MapSection>& sections);

  // kNoIndex where no allocated section holds the address.
  Index at(Address address) const;

 private:
  struct Entry {
    Address address;
    std::uint64_t size;
    Index section;
  };
  std::vector<Entry> entries_;
};

// Adds those of `symbols` that lie in a section.
void add_listed_symbols(ParsedMap& map, const std::vector<MapSymbol>& symbols);

}  // namespace sizediff

#include "read/dwarf/abbreviations.h"

#include <dwarf.h>
#include <fmt/format.h>

#include "read/input_limits.h"

namespace sizediff {
namespace {

// Pairs of a name and a form, up to two zeros.
void skip_attributes(ByteReader& reader) {
  for (int count = 0; count <= kMostDebugAttributes; ++count) {
    const std::uint64_t name = reader.uleb();
    const std::uint64_t form = reader.uleb();
    if (name == 0 && form == 0) return;
    if (form == DW_FORM_implicit_const) reader.sleb();
  }
  throw Damage(
      fmt::format("an abbreviation is over the limit of {} attributes", kMostDebugAttributes));
}

// Each abbreviation starts with its code, and the code 0 ends the table.
std::uint64_t size_of_table(Bytes section, std::uint64_t offset) {
  ByteReader reader(section, {});
  for (reader.seek(offset); !reader.at_end() && reader.uleb() != 0;) {
    reader.uleb();  // tag
    reader.u8();    // whether it has children
    skip_attributes(reader);
    if (reader.position() - offset > kLargestAbbreviationTable) {
      throw Damage(fmt::format("a table of abbreviations is over the limit of {} KiB",
                               kLargestAbbreviationTable >> 10));
    }
  }
  return reader.position() - offset;
}

}  // namespace

void check_abbreviations(const DebugSections& sections, std::span<const Dwarf_Off> tables) {
  const Bytes section = sections.named(".debug_abbrev");
  // Type units share one table, and so do the units of Clang's LTO.
  std::uint64_t allowance = 64 * kLargestAbbreviationTable + 16 * sections.size();
  for (const Dwarf_Off offset : tables) {
    const std::uint64_t size = size_of_table(section, offset);
    if (size > allowance) throw Damage("its units' abbreviations add up to many times its size");
    allowance -= size;
  }
}

}  // namespace sizediff

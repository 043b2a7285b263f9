// gold: GNU ld's layout without regions or script text. Its own rows are named `** what`.
#include "read/map/dialects/gnu_layout.h"

namespace sizediff {
namespace {

bool recognises(std::string_view line) {
  return line.starts_with("** ") && (line == "** file header" || gnu_row(line));
}

// The map starts with the file's headers or, in a relocatable link, with a section.
bool starts_map(std::string_view line) {
  return line.starts_with(" ** ") || (indent_of(line) == 0 && gnu_row(line));
}

class GoldSections : public GnuSections {
 public:
  using GnuSections::GnuSections;

 private:
  bool read_statement(std::string_view text) override {
    return text.starts_with("** ") && !contains(text, " 0x");
  }

  bool read_linker_row(const GnuRow& row) override {
    if (!row.name.starts_with("** ")) return false;
    // The file's headers come before any section.
    if (section() == kNoIndex) return true;
    const SectionKind kind = kind_of_section(map().sections[section()].name);
    // The text of .interp and of notes is called fill, too.
    if (row.name.ends_with(" fill") && kind != SectionKind::Tables) {
      map().add_fill(section(), row.address, row.size);
    } else if (row.name == "** merge strings" && kind != SectionKind::NotLoaded) {
      add_linker_row(row, SectionKind::Strings);
    } else {
      add_linker_row(row, row.name.ends_with("common") ? SectionKind::Zeros : SectionKind::Unknown);
    }
    return true;
  }
};

void parse(Lines& lines, ParsedMap& map) {
  GnuPreamble preamble(map);
  std::string_view line;
  for (Lines ahead = lines; ahead.next(line) && !starts_map(line); lines = ahead)
    preamble.read(line);
  map.lists_discarded = true;
  GoldSections(lines, map).read();
}

}  // namespace

const Dialect kGoldDialect = {Linker::Gold, recognises, parse};

}  // namespace sizediff

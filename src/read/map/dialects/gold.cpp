// gold: GNU ld's layout without regions or script text. Its own rows are named `** what`.
#include "read/map/dialects/gnu_layout.h"

namespace sizediff {
namespace {

bool recognises(std::string_view line) { return line.starts_with("** file header"); }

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
  for (std::string_view line; lines.next(line) && !recognises(trimmed(line));) preamble.read(line);
  std::string_view size_of_header;
  lines.next(size_of_header);
  map.lists_discarded = true;
  GoldSections(lines, map).read();
}

}  // namespace

const Dialect kGoldDialect = {"gold", recognises, parse};

}  // namespace sizediff

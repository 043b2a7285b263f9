// mold: lld's layout with decimal sizes, and no rows for what the linker makes or merges.
#include "read/map/dialects/column_layout.h"

namespace sizediff {
namespace {

bool recognises(std::string_view line) { return starts_with_words(line, "VMA Size Align Out"); }

void parse(Lines& lines, ParsedMap& map) {
  for (std::string_view line; lines.next(line) && !recognises(line);) {
  }
  read_columns(lines, {.size = Notation::Decimal}, map);

  std::vector<bool> has_rows(map.sections.size());
  for (const MapRow& row : map.rows) has_rows[row.section] = true;
  for (Index i = 0; i < map.sections.size(); ++i) {
    MapSection& section = map.sections[i];
    if (section.name == "EHDR" || section.name == "PHDR" || section.name == "SHDR") {
      section.size = 0;
    } else if (!has_rows[i]) {
      map.add_row({section.name, section.address, section.size, i, kNoIndex,
                   kind_of_section(section.name)});
    }
  }
}

}  // namespace

const Dialect kMoldDialect = {Linker::Mold, recognises, parse};

}  // namespace sizediff

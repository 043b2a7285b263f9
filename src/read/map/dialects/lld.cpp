// lld. Before version 7 its maps had one address column.
#include "read/map/dialects/column_layout.h"

namespace sizediff {
namespace {

bool has_load_addresses(std::string_view heading) {
  return starts_with_words(heading, "VMA LMA Size Align Out");
}

bool recognises(std::string_view line) {
  return has_load_addresses(line) || starts_with_words(line, "Address Size Align Out");
}

void parse(Lines& lines, ParsedMap& map) {
  for (std::string_view line; lines.next(line);) {
    if (recognises(line)) return read_columns(lines, {has_load_addresses(line)}, map);
  }
}

}  // namespace

const Dialect kLldDialect = {"lld", recognises, parse};

}  // namespace sizediff

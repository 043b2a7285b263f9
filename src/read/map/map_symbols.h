// The symbols that a map gives. Its symbol rows are demangled, often lack sizes and leave out
// static symbols; the names of input sections make up for all three.
#pragma once

#include <vector>

#include "read/image.h"
#include "read/map/parsed_map.h"

namespace sizediff {

// Sections are the map's.
struct MapSymbols {
  std::vector<Symbol> symbols;
  // Tables, strings and literal pools in input sections that are named for a function.
  std::vector<Attachment> attachments;
};

// Keeps the names that it makes in map.made_names.
MapSymbols symbols_of(ParsedMap& map);

// Not as any object file would spell it: it has parameters, a scope or a space.
bool is_demangled(std::string_view name);

Content content_of_row(const MapRow& row, Content of_section);

}  // namespace sizediff

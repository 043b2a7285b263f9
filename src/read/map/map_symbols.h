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

// What a symbol gets whose size the map does not give. With the code at hand, later stages can find
// the static functions that lie before the next symbol.
enum class Reach : std::uint8_t { Open, ToNextSymbol };

// Keeps the names that it makes in map.made_names.
MapSymbols symbols_of(ParsedMap& map, Reach reach);

// Sets Object::symbols_listed.
void note_symbols_listed(ParsedMap& map);

Content content_of_row(const MapRow& row, Content of_section);

}  // namespace sizediff

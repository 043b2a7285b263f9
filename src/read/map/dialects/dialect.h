// One linker's way of writing a map. To add one, write its file and list it in parse_map.cpp.
#pragma once

#include <string_view>

#include "read/map/lines.h"
#include "read/map/parsed_map.h"
#include "read/pseudo_sections.h"

namespace sizediff {

struct Dialect {
  Linker linker;
  // Whether only this linker writes such a line. It comes without its indent.
  bool (*recognises)(std::string_view line);
  // Gets all of the text, with whatever stands above the map.
  void (*parse)(Lines& lines, ParsedMap& map);
};

extern const Dialect kGnuDialect;
extern const Dialect kGoldDialect;
extern const Dialect kLldDialect;
extern const Dialect kMoldDialect;
extern const Dialect kArmlinkDialect;
extern const Dialect kIarDialect;
extern const Dialect kTiDialect;
extern const Dialect kAppleDialect;
extern const Dialect kMsvcDialect;

}  // namespace sizediff

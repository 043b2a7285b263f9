// The layout that lld and mold share: numbers, then a name whose indent says what it names.
//
//        VMA      LMA     Size Align Out     In      Symbol
//       19c0     19c0      238    16 .text
//       19c0     19c0       22    16         libx.a(y.o):(.text.f)
//       19c0     19c0       22     1                 f
#pragma once

#include "read/map/dialects/dialect.h"

namespace sizediff {

struct Columns {
  bool load_address = false;
  Notation size = Notation::Hex;
};

// Reads the lines below the heading.
void read_columns(Lines& lines, const Columns& columns, ParsedMap& map);

}  // namespace sizediff

// The disassembly that the page carries: that of the most changed functions, or for `show` the
// largest.
#pragma once

#include <string>

#include "report/html/symbols.h"

namespace sizediff {

// The blocks of a function that have one instantiation and role, in the order of their addresses.
// Two builds lay blocks out differently, so it is these parts that can be set side by side.
struct ListingPart {
  std::string instantiation;
  Role role = Role::None;
  std::uint64_t size = 0;
  std::vector<std::string> lines;
};

struct Listing {
  Text symbol = Text::Empty;
  std::vector<ListingPart> parts;
};

// For each build, a listing of each chosen function; one that the build lacks has no parts. Empty
// unless the code of every build is at hand.
PerBuild<Listing> list_functions(PageBuilds builds, const PageSymbols& symbols);

}  // namespace sizediff

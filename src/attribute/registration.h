// A runtime's table of operators: pairs of a name and a function. A static initialiser may store
// them, or pass them to a constructor, or they may lie in the data as they are.
#pragma once

#include <vector>

#include "attribute/program.h"

namespace sizediff {

struct Registration {
  std::string_view op;
  // Entities: the string, the function, and the code or the table that pairs them.
  Index name = kNoIndex;
  Index function = 0;
  Index by = kNoIndex;
  // The table's entry; no size where it has no fixed place.
  AddressRange entry;
};

std::vector<Registration> find_registrations(const Program& program);

}  // namespace sizediff

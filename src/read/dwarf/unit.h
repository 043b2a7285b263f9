// One compilation unit's debug entries.
#pragma once

#include <elfutils/libdw.h>

#include <string>
#include <string_view>
#include <vector>

#include "read/elf/sections.h"

namespace sizediff {

// Names point into the debug sections.
struct NamedRange {
  Address address = 0;
  std::uint64_t size = 0;
  const char* name = nullptr;
};

struct InlinedCall {
  NamedRange range;
  // The start of the function that it was inlined into.
  Address function = 0;
  Dwarf_Off entry = 0;
};

struct Unit {
  Dwarf_Off entry = 0;
  const char* source = nullptr;
  const char* producer = nullptr;
  // Named for their source file. A variable has no size.
  std::vector<NamedRange> code;
  std::vector<NamedRange> variables;
  // Each before those inside it.
  std::vector<InlinedCall> calls;
  // Why reading stopped early; empty if it did not.
  std::string damage;
};

struct UnitPlace {
  // Of its first entry in .debug_info.
  Dwarf_Off entry = 0;
  // Any number of entries can refer to one long list of ranges, so their total needs a bound.
  std::uint64_t most_ranges = 0;
};

Unit read_unit(Dwarf* dwarf, UnitPlace place, const AddressSpace& space);

}  // namespace sizediff

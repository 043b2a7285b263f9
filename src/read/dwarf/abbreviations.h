// libdw indexes a table of abbreviations anew for each unit that uses it, and walks an
// abbreviation's attributes for each entry. It sets no limit to either, so we do before it starts.
#pragma once

#include <cstdint>
#include <span>

#include "read/dwarf/debug_sections.h"

namespace sizediff {

// `tables` has each unit's offset into .debug_abbrev. Throws Damage.
void check_abbreviations(const DebugSections& sections, std::span<const Dwarf_Off> tables);

}  // namespace sizediff

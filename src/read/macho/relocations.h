// The relocations of a Mach-O object.
#pragma once

#include <vector>

#include "read/link/trial_link.h"
#include "read/macho/parts.h"

namespace sizediff {

struct ObjectRelocations {
  std::vector<Patch> patches;
  // Those of __eh_frame, sorted.
  std::vector<Pointer> of_frames;
  // From each that a compact unwind entry names to its function.
  std::vector<Pointer> exception_tables;
};

// Adds them as pointers and imports, and gives each entry to what it patches. Those of 32-bit
// processors are only given. Throws Damage.
ObjectRelocations add_relocations(const MachOFile& file, const MappedSections& space,
                                  LinkTables& tables, Image& image);

}  // namespace sizediff

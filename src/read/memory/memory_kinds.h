// Which memories are RAM. A section's flags say little about that: firmware keeps writable tables
// in flash, and runs code from RAM. So this goes by what a linked file and its map both show:
// addresses, load addresses, names and regions.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "read/provenance.h"

namespace sizediff {

// `Either` is where an operating system loads the program, or nothing tells.
enum class MemoryKind : std::uint8_t { Either, Flash, Ram };

struct PlacedSection {
  std::string_view name;
  Address address = 0;
  Address load_address = 0;
  std::uint64_t size = 0;
  bool stored = false;
  // The regions that it runs in and is stored in, where those are known.
  Index runs_in = kNoIndex;
  Index stored_in = kNoIndex;
};

// The kind of memory that each section runs in.
std::vector<MemoryKind> memory_kinds(std::span<const PlacedSection> sections,
                                     std::span<const Region> regions);

// Whether a section of this name shows that an operating system loads the program.
bool is_for_a_loader(std::string_view section);

}  // namespace sizediff

#include "read/elf/packed_data.h"

#include <elf.h>

#include <algorithm>

#include "read/elf/segments.h"
#include "read/pseudo_sections.h"

namespace sizediff {
namespace {

// Each execution region is a section with bytes and then a zero-filled one of the same name, and
// one segment is as large in memory as all of its regions together.
std::uint64_t unpacked_size(const ElfFile& elf, std::size_t index) {
  const ElfSection& section = elf.sections[index];
  if (index + 1 < elf.sections.size()) {
    const ElfSection& next = elf.sections[index + 1];
    if (next.zero_filled() && next.name == section.name) return next.address - section.address;
  }
  if (elf.segments.size() != 1) return section.size;
  std::uint64_t others = 0;
  for (std::size_t i = 1; i < elf.sections.size(); ++i) {
    const ElfSection& other = elf.sections[i];
    if (i == index || !other.allocated()) continue;
    const ElfSection& before = elf.sections[i - 1];
    const bool goes_on = other.zero_filled() && other.name == before.name;
    others += goes_on ? other.address + other.size - before.address - before.size : other.size;
  }
  return elf.segments[0].memory_size - others;
}

}  // namespace

void split_packed_data(ElfFile& elf, Image& image) {
  // Alignment explains a difference up to this.
  constexpr std::uint64_t kAlignment = 8;
  constexpr std::size_t kMostSectionsOfArmlink = 256;
  if (elf.machine != EM_ARM || elf.sections.size() > kMostSectionsOfArmlink) return;
  for (std::size_t index = 0; index < elf.sections.size(); ++index) {
    ElfSection& section = elf.sections[index];
    // Only armlink has a segment hold a section's bytes and not its addresses.
    const auto holds_it = [&](const ElfSegment& it) { return lies_in(section, it); };
    if (section.bytes.empty() || std::ranges::any_of(elf.segments, holds_it)) continue;
    Section packed = image.sections[section.in_image];
    const std::uint64_t size = unpacked_size(elf, index);
    if (packed.load_address == packed.address || size <= section.size + kAlignment ||
        size > UINT32_MAX - section.address) {
      continue;
    }
    Section& variables = image.sections[section.in_image];
    variables.size = section.size = size;
    variables.bytes = section.bytes = {};
    variables.load_address = variables.address;
    variables.measures = MeasureSet{}.with(Measure::Ram);
    section.type = SHT_NOBITS;

    packed.address = packed.load_address;
    packed.content = Content::Data;
    packed.measures = packed.measures.with(Measure::Ram, false);
    packed.writable = false;
    image.symbols.push_back({.name = kPackedInitialValues,
                             .address = packed.address,
                             .size = packed.size,
                             .section = static_cast<Index>(image.sections.size()),
                             .kind = SymbolKind::Variable});
    image.sections.push_back(std::move(packed));
  }
}

}  // namespace sizediff

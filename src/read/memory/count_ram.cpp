#include "read/memory/count_ram.h"

#include <algorithm>

#include "read/map/section_names.h"
#include "read/memory/memory_kinds.h"
#include "read/memory/region_use.h"

namespace sizediff {
namespace {

// It skips addresses that another bus uses, or the rest of a page, and nothing lies there.
bool only_skips_addresses(const Section& section) {
  if (section.measures.has(Measure::Load) || names_stack_or_heap(section.name)) return false;
  return section.name == ".relro_padding" || name_has_word(section.name, "dummy");
}

// Overlays take turns at the same addresses, so one that lies within another needs no more RAM.
void count_overlays_once(std::vector<Section*> sections) {
  std::erase_if(sections, [](const Section* it) {
    return !it->measures.has(Measure::Ram) || it->reservation || !takes_addresses(*it);
  });
  std::ranges::stable_sort(sections, [](const Section* a, const Section* b) {
    return std::tie(a->runs_in, a->address, b->size) < std::tie(b->runs_in, b->address, a->size);
  });
  const Section* outer = nullptr;
  for (Section* section : sections) {
    if (outer != nullptr && outer->runs_in == section->runs_in &&
        section->address + section->size <= outer->address + outer->size) {
      section->measures = section->measures.with(Measure::Ram, false);
    } else {
      outer = section;
    }
  }
}

}  // namespace

void count_ram(Image& image) {
  std::vector<Section*> sections;
  std::vector<PlacedSection> placed;
  for (Section& section : image.sections) {
    const bool stored = section.measures.has(Measure::Load);
    if (!stored && !section.measures.has(Measure::Ram)) continue;
    // lld gives a reservation no address.
    if (section.reservation && section.address == 0) continue;
    sections.push_back(&section);
    placed.push_back({section.name, section.address, section.load_address, section.size, stored,
                      section.runs_in, section.stored_in});
  }
  const std::vector<MemoryKind> kinds = memory_kinds(placed, image.provenance.regions);
  for (std::size_t i = 0; i < sections.size(); ++i) {
    Section& section = *sections[i];
    if (kinds[i] != MemoryKind::Either) {
      section.measures = section.measures.with(Measure::Ram, kinds[i] == MemoryKind::Ram);
    }
    if (only_skips_addresses(section))
      section.measures = section.measures.with(Measure::Ram, false);
  }
  count_overlays_once(std::move(sections));
}

}  // namespace sizediff

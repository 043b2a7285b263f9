#include "read/map/belonging.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/hash.h"
#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

using Difference = std::optional<std::string>;

std::int64_t as_count(std::uint64_t size) { return static_cast<std::int64_t>(size); }

bool is_allocated(const Section& section) {
  return section.measures.has(Measure::Load) || section.measures.has(Measure::Ram);
}

std::vector<Index> pair_by_name(const ParsedMap& map, const Image& image) {
  std::multimap<std::pair<std::string_view, Address>, Index> unpaired;
  for (Index i = 0; i < image.sections.size(); ++i) {
    const Section& section = image.sections[i];
    if (section.size > 0) unpaired.insert({{section.name, section.address}, i});
  }
  std::vector<Index> partners(map.sections.size(), kNoIndex);
  // Names can repeat, so those at the same address choose first.
  for (const bool exact : {true, false}) {
    for (Index i = 0; i < partners.size(); ++i) {
      const MapSection& section = map.sections[i];
      if (section.size == 0 || partners[i] != kNoIndex) continue;
      const auto found = unpaired.lower_bound({section.name, exact ? section.address : 0});
      if (found == unpaired.end() || found->first.first != section.name) continue;
      if (exact && found->first.second != section.address) continue;
      partners[i] = found->second;
      unpaired.erase(found);
    }
  }
  return partners;
}

std::vector<Index> pair_by_address(const ParsedMap& map, const Image& image) {
  const SectionFinder finder = finder_of(image);
  std::vector<Index> partners;
  partners.reserve(map.sections.size());
  for (const MapSection& section : map.sections) partners.push_back(finder.at(section.address));
  return partners;
}

// patchelf moves and grows the dynamic linker's tables, and objcopy drops and adds sections. So
// only sections count that both have and that hold the objects' code or data.
Difference named_section_difference(const ParsedMap& map, std::span<const Index> partners,
                                    const Image& image) {
  Difference moved;
  std::vector<bool> paired(image.sections.size());
  for (Index i = 0; i < partners.size(); ++i) {
    if (partners[i] == kNoIndex) continue;
    paired[partners[i]] = true;
    const MapSection& listed = map.sections[i];
    const Section& real = image.sections[partners[i]];
    const SectionKind kind = kind_of_section(listed.name);
    if (!is_allocated(real) || kind == SectionKind::Tables || kind == SectionKind::Relocations) {
      continue;
    }
    if (listed.size != real.size) {
      return fmt::format("{} is {} in the map and {} in the ELF", printable(real.name),
                         counted(as_count(listed.size), "byte"), with_commas(as_count(real.size)));
    }
    if (listed.address != real.address * map.bytes_per_address &&
        image.provenance.kind != BuildKind::Object && !moved) {
      moved = fmt::format("{} is at {:#x} in the map and at {:#x} in the ELF", printable(real.name),
                          listed.address, real.address);
    }
  }
  if (moved) return moved;
  for (Index i = 0; i < paired.size() && map.complete; ++i) {
    const Section& real = image.sections[i];
    if (!paired[i] && real.size > 0 && (real.name == ".text" || real.name == ".data")) {
      return fmt::format("the ELF has {} of {}, and the map has none",
                         counted(as_count(real.size), "byte"), real.name);
    }
  }
  return std::nullopt;
}

// armlink and IAR divide and name sections one way in the map and another in the file. What can be
// compared is where the code ends, give or take its alignment.
Difference code_end_difference(const ParsedMap& map, const Image& image) {
  constexpr std::uint64_t kAlignment = 8;
  const auto reaches = [](const auto& section, const SectionFinder& others) {
    return section.content != Content::Code || section.size <= kAlignment ||
           others.at(section.address + section.size - kAlignment) != kNoIndex;
  };
  const SectionFinder real = finder_of(image);
  for (const MapSection& section : map.sections) {
    if (section.writable || reaches(section, real)) continue;
    return fmt::format("{} runs to {:#x} in the map, and the ELF has nothing there",
                       printable(section.name), section.address + section.size);
  }
  const SectionFinder listed(map.sections);
  for (const Section& section : image.sections) {
    if (!map.complete || reaches(section, listed)) continue;
    return fmt::format("{} runs to {:#x} in the ELF, and the map has nothing there",
                       printable(section.name), section.address + section.size);
  }
  return std::nullopt;
}

// What is left of a stripped file's symbols: no function runs on from one input section into the
// next. On Arm one unwind entry can cover many functions.
Difference function_difference(const ParsedMap& map, std::span<const Index> partners,
                               const Image& image) {
  if (image.target.architecture == Architecture::Arm) return std::nullopt;
  const auto text = std::find_if(map.sections.begin(), map.sections.end(),
                                 [](const MapSection& section) { return section.name == ".text"; });
  const auto section = static_cast<Index>(text - map.sections.begin());
  if (text == map.sections.end() || partners[section] == kNoIndex) return std::nullopt;
  for (const AddressRange& function : image.unwound_ranges) {
    const auto next =
        std::partition_point(map.rows.begin(), map.rows.end(), [&](const MapRow& row) {
          return row.section < section ||
                 (row.section == section && row.address <= function.address);
        });
    if (next == map.rows.begin()) continue;
    const MapRow& row = *std::prev(next);
    if (row.section != section || row.object == kNoIndex || !row.name.starts_with(".text"))
      continue;
    // On AArch64 gold gives no address for a section with stubs, so its alignment is not known.
    const bool may_be_unplaced = map.linker == Linker::Gold && row.name == ".text" &&
                                 image.target.architecture == Architecture::AArch64;
    const Address slack = may_be_unplaced ? 15 : 0;
    if (function.address < row.end() && function.size > row.end() - function.address + slack) {
      return fmt::format("the function at {:#x} is {} in the ELF, and the map leaves it {}",
                         function.address, counted(as_count(function.size), "byte"),
                         with_commas(as_count(row.end() - function.address)));
    }
  }
  return std::nullopt;
}

}  // namespace

// Static symbols share names, so a name differs only if none of its places agree.
Difference symbol_difference(std::span<const Symbol> listed, const Image& image,
                             std::string_view file) {
  const std::vector<Symbol>& real = image.symbols;
  const auto name_hash = [](const Symbol& symbol) {
    return hash_text(symbol.name) + symbol.section;
  };
  const auto place_hash = [](std::uint64_t of_name, const Symbol& symbol) {
    return of_name + (symbol.address >> 1) * 0x9e3779b1;
  };
  const auto same_name = [](const Symbol& a, const Symbol& b) {
    return a.section == b.section && a.name == b.name;
  };
  HashIndex by_name(real.size());
  HashIndex by_place(real.size());
  const auto same_place = [&](const Symbol& a, const Symbol& b) {
    return a.address >> 1 == b.address >> 1 && same_name(a, b);
  };
  for (Index i = 0; i < real.size(); ++i) {
    const std::uint64_t hash = name_hash(real[i]);
    by_name.find_or_add(hash, i, [&](Index j) { return same_name(real[i], real[j]); });
    by_place.find_or_add(place_hash(hash, real[i]), i,
                         [&](Index j) { return same_place(real[i], real[j]); });
  }
  std::vector<bool> agrees(real.size());
  std::vector<std::pair<const Symbol*, Index>> doubts;
  for (const Symbol& symbol : listed) {
    const std::uint64_t hash = name_hash(symbol);
    const Index namesake = by_name.find(hash, [&](Index j) { return same_name(symbol, real[j]); });
    if (namesake == kNoIndex) continue;
    // A function can start after a prefix in the input section that is named for it.
    if (real[namesake].address - symbol.address < symbol.size ||
        by_place.find(place_hash(hash, symbol),
                      [&](Index j) { return same_place(symbol, real[j]); }) != kNoIndex) {
      agrees[namesake] = true;
    } else {
      doubts.emplace_back(&symbol, namesake);
    }
  }
  for (const auto& [symbol, namesake] : doubts) {
    if (agrees[namesake]) continue;
    return fmt::format("{} is at {:#x} in the map and at {:#x} in the {}",
                       printable(shortened(demangled(symbol->name), 80)), symbol->address,
                       real[namesake].address, file);
  }
  return std::nullopt;
}

SectionFinder finder_of(const Image& image) {
  std::vector<MapSection> sections;
  sections.reserve(image.sections.size());
  for (const Section& section : image.sections) {
    sections.push_back(
        {.address = section.address, .size = section.size, .allocated = section.mapped});
  }
  return SectionFinder(sections);
}

std::vector<Index> pair_sections(const ParsedMap& map, const Image& image) {
  return map.layout == Layout::ElfSections ? pair_by_name(map, image) : pair_by_address(map, image);
}

Difference first_difference(const ParsedMap& map, std::span<const Index> partners,
                            std::span<const Symbol> symbols, const Image& image) {
  if (map.layout == Layout::NotElf) {
    return fmt::format("it is a map of {}, which does not link ELF files", name_of(map.linker));
  }
  Difference difference = map.layout == Layout::ElfSections
                              ? named_section_difference(map, partners, image)
                              : code_end_difference(map, image);
  if (difference) return difference;
  if (std::none_of(partners.begin(), partners.end(), [&](Index partner) {
        return partner != kNoIndex && is_allocated(image.sections[partner]);
      })) {
    return "they have no section in common";
  }
  if (image.provenance.kind == BuildKind::Object || map.bytes_per_address > 1) return std::nullopt;
  difference = symbol_difference(symbols, image, "ELF");
  return difference ? difference : function_difference(map, partners, image);
}

}  // namespace sizediff

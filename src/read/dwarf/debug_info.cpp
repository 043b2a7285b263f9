#include "read/dwarf/debug_info.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/parallel.h"
#include "read/dwarf/abbreviations.h"
#include "read/dwarf/debug_sections.h"
#include "read/dwarf/source_lines.h"
#include "read/dwarf/unit.h"
#include "read/input_limits.h"

namespace sizediff {
namespace {

// A damaged header ends the list, with a unit that says so.
std::vector<Unit> read_units(const DebugSections& sections, const AddressSpace& space) {
  std::vector<std::unique_ptr<DwarfSession>> sessions(job_count());
  sessions[0] = std::make_unique<DwarfSession>(sections);
  std::vector<UnitPlace> places;
  std::vector<Dwarf_Off> tables;
  Dwarf_Off table = 0;
  Dwarf_Off start = 0;
  Dwarf_Off next = 0;
  std::size_t header = 0;
  int status = 0;
  while ((status = dwarf_nextcu(sessions[0]->get(), start, &next, &header, &table, nullptr,
                                nullptr)) == 0 &&
         next > start && next <= sections.named(".debug_info").size()) {
    places.push_back({start + header, next - start});
    tables.push_back(table);
    start = next;
  }
  check_abbreviations(sections, tables);
  for (UnitPlace& place : places) place.most_ranges += 4 * sections.size() / places.size();
  std::vector<Unit> units(places.size());
  parallel_for(places.size(), [&](std::size_t index, unsigned worker) {
    if (!sessions[worker]) sessions[worker] = std::make_unique<DwarfSession>(sections);
    units[index] = read_unit(sessions[worker]->get(), places[index], space);
  });
  if (status <= 0) units.emplace_back().damage = "a unit's header is not valid";
  return units;
}

// Interns each string of the debug sections once. As in a StringTable, they may overlap.
class Names {
 public:
  Names(TextPool& texts, std::uint64_t sections_size)
      : texts_(texts), allowance_(16 * sections_size) {}

  Text operator()(const char* name) {
    const auto [known, fresh] = known_.try_emplace(name);
    if (fresh) known->second = texts_.intern(view(name));
    return known->second;
  }

  std::string_view view(const char* name) {
    const std::size_t length = name ? strnlen(name, std::min(allowance_, kLongestName)) : 0;
    allowance_ -= length;
    const std::string_view whole(name, length);
    // rustc names a unit `FILE/@/CODEGEN-UNIT`.
    return whole.substr(0, whole.find("/@/"));
  }

 private:
  TextPool& texts_;
  std::uint64_t allowance_;
  std::unordered_map<const char*, Text> known_;
};

// Of the units that compiled an inline function, the linker kept the first one's copy. The others
// may describe that copy too.
void add_sources(const std::vector<Unit>& units, Names& names, Image& image) {
  std::unordered_map<Address, std::uint64_t> sizes;
  for (const Symbol& symbol : image.symbols) {
    if (symbol.kind == SymbolKind::Function || !image.sections[symbol.section].mapped) continue;
    sizes[symbol.address] = std::max(sizes[symbol.address], symbol.size);
  }
  std::vector<DebugRange> ranges;
  for (const Unit& unit : units) {
    for (const NamedRange& code : unit.code) {
      ranges.push_back({code.address, code.size, names(code.name)});
    }
    for (const NamedRange& variable : unit.variables) {
      const auto size = sizes.find(variable.address);
      if (size == sizes.end() || size->second == 0) continue;
      ranges.push_back({variable.address, size->second, names(variable.name)});
    }
  }
  std::stable_sort(ranges.begin(), ranges.end(),
                   [](const DebugRange& a, const DebugRange& b) { return a.address < b.address; });
  Address covered = 0;
  for (const DebugRange& range : ranges) {
    if (range.address < covered) continue;
    image.sources.push_back(range);
    covered = range.address + range.size;
  }
}

void add_inlined_calls(const std::vector<Unit>& units, Names& names, Image& image) {
  std::unordered_map<Address, const Unit*> described_by;
  for (const Unit& unit : units) {
    for (const InlinedCall& call : unit.calls) {
      if (described_by.try_emplace(call.function, &unit).first->second != &unit) continue;
      image.inlined_calls.push_back({call.range.address, call.range.size, names(call.range.name)});
    }
  }
  std::stable_sort(image.inlined_calls.begin(), image.inlined_calls.end(),
                   [](const DebugRange& a, const DebugRange& b) {
                     return a.address != b.address ? a.address < b.address : a.size > b.size;
                   });
}

void read_debug_info(const ElfFile& elf, const AddressSpace& space, Image& image) {
  const DebugSections sections(elf);
  const std::vector<Unit> units = read_units(sections, space);
  Names names(image.texts, sections.size());
  add_sources(units, names, image);
  add_inlined_calls(units, names, image);
  image.find_lines = line_finder(elf, units);
  for (const Unit& unit : units) {
    // A unit whose code was all discarded says nothing about this build.
    if (unit.producer == nullptr || (unit.code.empty() && unit.variables.empty())) continue;
    image.provenance.compilations.push_back(
        {std::string(names.view(unit.source)), std::string(names.view(unit.producer))});
  }
  for (const Unit& unit : units) {
    if (!unit.damage.empty()) throw Damage(unit.damage);
  }
}

}  // namespace

bool has_debug_info(const ElfFile& elf) {
  const ElfSection* section = elf.section_named(".debug_info");
  if (section == nullptr) section = elf.section_named(".zdebug_info");
  return section != nullptr && !section->bytes.empty();
}

void add_debug_info(const ElfFile& elf, const AddressSpace& space, Image& image) {
  try {
    read_debug_info(elf, space, image);
  } catch (const Damage& damage) {
    image.provenance.warnings.push_back(
        {fmt::format(
             "{}: its debug info cannot all be read ({}), so source files and inlined calls may be "
             "missing. Sizes are not affected.",
             elf.name, damage.what()),
         WarningKind::DebugInfoDamaged});
  }
}

}  // namespace sizediff

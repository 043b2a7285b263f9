#include "read/dwarf/unit.h"

#include <dwarf.h>

#include <cstring>

#include "read/input_limits.h"

namespace sizediff {
namespace {

// Follows the references to an abstract instance and to a declaration.
const char* text_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found));
}

const char* callee_of(Dwarf_Die& call) {
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const char* name = text_of(call, attribute)) return name;
  }
  return nullptr;
}

// Where a variable's location is just an address.
std::optional<Address> address_of(Dwarf_Die& variable, std::uint64_t most_bytes) {
  Dwarf_Attribute location;
  Dwarf_Block block;
  if (dwarf_formblock(dwarf_attr(&variable, DW_AT_location, &location), &block) != 0 ||
      block.length == 0 || block.length > most_bytes) {
    return std::nullopt;
  }
  if (block.data[0] != DW_OP_addr && block.data[0] != DW_OP_addrx) return std::nullopt;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(&location, &operations, &count) != 0 || count != 1) return std::nullopt;
  if (operations->atom == DW_OP_addr) return operations->number;
  Dwarf_Attribute indexed;
  Dwarf_Addr address = 0;
  if (dwarf_getlocation_attr(&location, operations, &indexed) != 0 ||
      dwarf_formaddr(&indexed, &address) != 0) {
    return std::nullopt;
  }
  return address;
}

class UnitReader {
 public:
  UnitReader(const AddressSpace& space, std::uint64_t most_ranges, Unit& unit)
      : space_(space), unit_(unit), ranges_left_(most_ranges) {}

  void read(Dwarf_Die& root) {
    unit_.source = text_of(root, DW_AT_name);
    unit_.producer = text_of(root, DW_AT_producer);
    // With LTO, one unit holds the code of many source files.
    mixed_ = unit_.source == nullptr || std::strcmp(unit_.source, "<artificial>") == 0;
    if (!mixed_) {
      for_each_range(root, [&](NamedRange range) { add(unit_.code, range, unit_.source); });
    }
    read_children(root, std::nullopt, 0);
  }

 private:
  static void add(std::vector<NamedRange>& list, NamedRange range, const char* name) {
    if (name != nullptr) list.push_back({range.address, range.size, name});
  }

  // Linkers leave the ranges of discarded code at 0, or at an address that is not mapped.
  template <typename Visit>
  void for_each_range(Dwarf_Die& entry, const Visit& visit) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      if (ranges_left_-- == 0) throw Damage("its entries have more ranges than it has bytes");
      const ElfSection* section = space_.section_at(start);
      if (start > 1 && end > start && section != nullptr && section->holds(end - 1)) {
        visit(NamedRange{start, end - start});
      }
    }
  }

  const char* source_of(Dwarf_Die& entry) const {
    if (!mixed_) return unit_.source;
    Dwarf_Attribute reference;
    Dwarf_Die origin;
    Dwarf_Die origin_unit;
    if (!dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &reference), &origin) ||
        !dwarf_diecu(&origin, &origin_unit, nullptr, nullptr)) {
      return nullptr;
    }
    const char* name = text_of(origin_unit, DW_AT_name);
    return name == nullptr || std::strcmp(name, "<artificial>") == 0 ? nullptr : name;
  }

  // `function` is the start of the enclosing function, if the linker kept it.
  void read_children(Dwarf_Die& parent, std::optional<Address> function, int depth) {
    if (depth > kDeepestDebugEntry) return;
    Dwarf_Die entry;
    int status = dwarf_child(&parent, &entry);
    for (; status == 0; status = dwarf_siblingof(&entry, &entry)) {
      // A damaged sibling reference can lead back into entries that were read.
      if (dwarf_dieoffset(&entry) <= last_entry_) throw Damage("its entries overlap");
      last_entry_ = dwarf_dieoffset(&entry);
      read_entry(entry, function, depth + 1);
    }
    if (status < 0) throw Damage(dwarf_errmsg(-1));
  }

  void read_entry(Dwarf_Die& entry, std::optional<Address> function, int depth) {
    switch (dwarf_tag(&entry)) {
      case DW_TAG_subprogram:
        ++enclosing_functions_;
        read_children(entry, read_function(entry), depth);
        --enclosing_functions_;
        break;
      case DW_TAG_inlined_subroutine:
        if (function) read_call(entry, *function);
        [[fallthrough]];
      case DW_TAG_lexical_block:
      case DW_TAG_namespace:
        read_children(entry, function, depth);
        break;
      // GCC defines the functions of a local class, such as a lambda, inside that class.
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        if (enclosing_functions_ > 0) read_children(entry, std::nullopt, depth);
        break;
      case DW_TAG_variable:
        if (const std::optional<Address> address = address_of(entry, 1 + sizeof(Address))) {
          if (*address != 0) add(unit_.variables, {*address}, source_of(entry));
        }
        break;
      default:
        break;
    }
  }

  std::optional<Address> read_function(Dwarf_Die& entry) {
    std::optional<Address> start;
    for_each_range(entry, [&](NamedRange range) {
      if (!start) start = range.address;
      if (mixed_) add(unit_.code, range, source_of(entry));
    });
    return start;
  }

  void read_call(Dwarf_Die& entry, Address function) {
    const char* callee = callee_of(entry);
    if (callee == nullptr) return;
    for_each_range(entry, [&](NamedRange range) {
      unit_.calls.push_back(
          {{range.address, range.size, callee}, function, dwarf_dieoffset(&entry)});
    });
  }

  const AddressSpace& space_;
  Unit& unit_;
  std::uint64_t ranges_left_;
  Dwarf_Off last_entry_ = 0;
  int enclosing_functions_ = 0;
  bool mixed_ = false;
};

}  // namespace

Unit read_unit(Dwarf* dwarf, UnitPlace place, const AddressSpace& space) {
  Unit unit = {place.entry};
  try {
    Dwarf_Die root;
    if (dwarf_offdie(dwarf, place.entry, &root) == nullptr || dwarf_tag(&root) == DW_TAG_invalid) {
      throw Damage("a unit has no valid first entry");
    }
    if (dwarf_tag(&root) != DW_TAG_type_unit && dwarf_tag(&root) != DW_TAG_partial_unit) {
      UnitReader(space, place.most_ranges, unit).read(root);
    }
  } catch (const Damage& damage) {
    unit.damage = damage.what();
  }
  return unit;
}

}  // namespace sizediff

#include "attribute/literal_pools.h"

#include <algorithm>
#include <map>

#include "code/isa/xtensa.h"

namespace sizediff {
namespace {

// A function is entered only at its start.
bool can_be_meant(Address address, const Memory& memory, const Layout& layout) {
  const Section* section = memory.section_at(address);
  if (section == nullptr) return false;
  const Extent* extent = layout.extent_at(address);
  if (extent == nullptr) return section->content != Content::Code;
  return extent->content != Content::Code || extent->address == address;
}

}  // namespace

bool has_literal_pools(const Image& image) {
  return image.provenance.processor == Processor::Xtensa && !image.target.big_endian;
}

void follow_literal_pools(const Memory& memory, const Layout& layout,
                          std::vector<Pointer>& pointers) {
  // For each literal, the instructions that load it.
  std::map<Address, std::vector<Address>> loads;
  for (const Extent& extent : layout.extents()) {
    const Section& section = memory.image().sections[extent.section];
    // Without a name, it is not known where the pools end and the code starts.
    if (extent.kind != ExtentKind::Body || extent.content != Content::Code || !section.mapped ||
        section.bytes.empty() || layout.entities[extent.entity].name.empty()) {
      continue;
    }
    const Bytes code = section.bytes.subspan(extent.address - section.address, extent.size);
    for (const XtensaReference& reference : find_xtensa_references(code, extent.address)) {
      if (reference.loads) {
        loads[reference.target].push_back(reference.instruction);
      } else if (can_be_meant(reference.target, memory, layout)) {
        pointers.push_back({reference.instruction, reference.target});
      }
    }
  }
  for (const auto& [literal, instructions] : loads) {
    const std::optional<Address> value = memory.read(literal, 4);
    if (!value) continue;
    const bool is_address = can_be_meant(*value, memory, layout);
    const Extent* holder = layout.extent_at(literal);
    const bool in_pool = holder == nullptr || holder->content != Content::Code;
    if (is_address && in_pool) pointers.push_back({literal, *value});
    // A literal with one user becomes a part of it. The users of any other refer past it as well.
    const bool is_shared =
        layout.entity_at(instructions.front()) != layout.entity_at(instructions.back());
    for (const Address instruction : instructions) {
      if (in_pool) pointers.push_back({instruction, literal});
      if (is_address && (is_shared || !in_pool)) pointers.push_back({instruction + 1, *value});
    }
  }
}

}  // namespace sizediff

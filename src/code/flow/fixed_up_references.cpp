#include "code/flow/fixed_up_references.h"

#include <algorithm>
#include <utility>

namespace sizediff {
namespace {

// x86 counts from the end of an instruction, of which a relocation does not tell.
constexpr Address kLongestImmediate = 4;

// kNoIndex for a place in a literal pool or a table.
Index instruction_around(const Body& body, std::size_t part, Address at) {
  const auto first = body.addresses.begin() + body.part_starts[part];
  const auto after =
      std::upper_bound(first, body.addresses.begin() + body.part_starts[part + 1], at);
  if (after == first) return kNoIndex;
  const auto index = static_cast<Index>(after - 1 - body.addresses.begin());
  return at - after[-1] < body.instructions()[index].size ? index : kNoIndex;
}

}  // namespace

void add_fixed_up_references(const Memory& memory, const Body& body, Observations& seen) {
  // By target, and then by instruction.
  std::vector<std::pair<Address, Index>> known;
  known.reserve(seen.references.size());
  for (const SeenReference& it : seen.references) known.emplace_back(it.target, it.instruction);
  std::sort(known.begin(), known.end());
  std::vector<std::pair<Address, Index>> loads;
  loads.reserve(seen.literals.size());
  for (const SeenConstant& it : seen.literals) loads.emplace_back(it.place.offset, it.instruction);
  std::sort(loads.begin(), loads.end());

  const auto add_in_instruction = [&](const Fixup& fixup, Index index) {
    const Instruction& instruction = body.instructions()[index];
    if (fixup.bytes != 0 && (instruction.flow == Flow::Call || instruction.flow == Flow::Jump))
      return;
    for (Address target = fixup.target; target <= fixup.target + kLongestImmediate; ++target) {
      if (std::binary_search(known.begin(), known.end(), std::pair(target, index))) return;
    }
    seen.references.push_back({fixup.target, index, Access::Pointer});
  };
  const auto add_in_pool = [&](const Fixup& fixup) {
    const auto same = std::lower_bound(known.begin(), known.end(), std::pair(fixup.target, 0U));
    if (same != known.end() && same->first == fixup.target) return;
    for (auto load = std::lower_bound(loads.begin(), loads.end(), std::pair(fixup.at, 0U));
         load != loads.end() && load->first == fixup.at; ++load) {
      seen.references.push_back({fixup.target, load->second, Access::Pointer});
    }
  };
  for (std::size_t part = 0; part < body.parts.size(); ++part) {
    for (const Fixup& fixup : memory.fixups_in(body.parts[part].address, body.parts[part].size)) {
      if (memory.section_at(fixup.target) == nullptr || body.part_at(fixup.target) != kNoIndex)
        continue;
      const Index index = instruction_around(body, part, fixup.at);
      index != kNoIndex ? add_in_instruction(fixup, index) : add_in_pool(fixup);
    }
  }
}

}  // namespace sizediff

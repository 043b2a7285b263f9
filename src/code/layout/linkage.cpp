#include "code/layout/linkage.h"

#include <array>
#include <optional>
#include <unordered_map>

#include "code/isa/body.h"

namespace sizediff {
namespace {

void add_slots(const Memory& memory, Layout& layout) {
  const Image& image = memory.image();
  const unsigned size = image.target.pointer_size;
  std::unordered_map<Address, Index> imported;
  std::unordered_map<std::string_view, Index> by_name;
  for (const Import& import : image.imports) {
    const auto [entry, fresh] = by_name.try_emplace(import.name, kNoIndex);
    if (fresh) entry->second = layout.add({.name = import.name, .kind = OwnerKind::Import});
    imported.emplace(import.at, entry->second);
  }

  std::vector<Extent> slots;
  for (const Index index : memory.sections()) {
    if (image.sections[index].purpose != Purpose::OffsetTable ||
        image.sections[index].bytes.empty())
      continue;
    layout.for_each_gap(image, index, [&](Address at, Address end) {
      for (; end - at >= size; at += size) {
        Index entity = kNoIndex;
        if (const auto import = imported.find(at); import != imported.end()) {
          entity = import->second;
        } else if (const auto target = memory.pointer_at(at); target && *target != 0) {
          entity = layout.entity_at(*target);
        }
        if (entity == kNoIndex) continue;
        slots.push_back({at, size, index, entity, ExtentKind::Linkage, Content::Data});
      }
    });
  }
  layout.add_extents(std::move(slots), memory);
}

// A stub starts after the jump of the one before, and reaches to the next stub: x86-64 keeps the
// code for lazy binding there. It forms its slot's address from constants, and loads from it.
void find_stubs(const Body& body, const Extent& table, const Layout& layout, unsigned pointer_size,
                std::vector<Extent>& stubs) {
  const Address mask = ~Address{0} >> (64 - 8 * pointer_size);
  std::array<std::optional<Address>, kNoRegister + 1> known;
  const auto sum = [&](Register base, Address number) -> std::optional<Address> {
    if (base == kNoRegister) return number & mask;
    return known[base] ? std::optional((*known[base] + number) & mask) : std::nullopt;
  };
  Index entity = kNoIndex;
  Address start = 0;
  bool in_stub = false;
  for (Index i = 0; i < body.count; ++i) {
    const Instruction& instruction = body.instructions()[i];
    if (instruction.flow == Flow::Nop || instruction.flow == Flow::Trap) continue;
    if (!std::exchange(in_stub, true)) start = body.addresses[i];
    for (const Step& step : instruction.used_steps()) {
      const std::optional<Address> value = sum(step.b.base, static_cast<Address>(step.b.constant));
      if (step.operation == Operation::Load && value) entity = layout.entity_at(*value);
      known[step.to] = step.operation == Operation::Add && value ? sum(step.a, *value)
                       : step.operation <= Operation::MoveUpper  ? value
                                                                 : std::nullopt;
    }
    if (instruction.flow == Flow::Next) continue;
    if (entity != kNoIndex) {
      if (!stubs.empty() && stubs.back().section == table.section) {
        stubs.back().size = start - stubs.back().address;
      }
      stubs.push_back({start, table.end() - start, table.section, entity, ExtentKind::Linkage});
    }
    in_stub = false;
    entity = kNoIndex;
  }
}

void add_stubs(const Memory& memory, Layout& layout) {
  const Image& image = memory.image();
  const auto decoder = make_decoder(image.target);
  if (!decoder) return;
  Body body;
  std::vector<Extent> stubs;
  for (const Index index : memory.sections()) {
    const Section& section = image.sections[index];
    if (section.purpose != Purpose::Stubs || section.bytes.empty() || section.size > kLargestBody)
      continue;
    const Extent table = {section.address, section.size, index};
    decode_body(*decoder, memory, {&table, 1}, body);
    find_stubs(body, table, layout, image.target.pointer_size, stubs);
  }
  for (const Extent& stub : stubs) {
    Entity& entity = layout.entities[stub.entity];
    if (entity.kind == OwnerKind::Import) entity.address = stub.address;
  }
  layout.add_extents(std::move(stubs), memory);
}

}  // namespace

void add_linkage(const Memory& memory, Layout& layout) {
  add_slots(memory, layout);
  if (memory.image().provenance.detail.code) add_stubs(memory, layout);
}

}  // namespace sizediff

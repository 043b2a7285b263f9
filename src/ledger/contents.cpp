#include "ledger/contents.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/stage_timer.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

std::uint64_t key_of(const Program& program, const Entity& entity) {
  if (entity.kind == OwnerKind::String) return mix(1, hash_text(entity.name));
  if (!entity.name.empty()) return name_key(entity.name);
  const Section* section = program.memory.section_at(entity.address);
  return mix(static_cast<std::uint64_t>(entity.kind),
             section != nullptr ? hash_text(section->name) : 0);
}

std::string_view without_fixups(const Memory& memory, Address address, std::string_view bytes,
                                std::string& buffer) {
  const std::span<const Fixup> fixups = memory.fixups_in(address, bytes.size());
  if (fixups.empty()) return bytes;
  buffer = bytes;
  for (const Fixup& fixup : fixups) {
    for (unsigned filled = fixup.bytes; filled != 0; filled &= filled - 1) {
      const std::size_t at = fixup.at - address + std::countr_zero(filled);
      if (at < buffer.size()) buffer[at] = 0;
    }
  }
  return buffer;
}

}  // namespace

std::string_view steady_bytes(const Program& program, Index index, std::string& buffer) {
  buffer.clear();
  const FunctionTrace& trace = program.code.trace_of(index);
  if (!trace.spans.empty()) {
    append_steady_bytes(trace, program.memory, buffer);
    return buffer;
  }
  const Entity& entity = program.entity(index);
  const Extent* extent = program.layout.extent_at(entity.address);
  const bool linked = !program.memory.is_unlinked();
  if (extent == nullptr || extent->entity != index || extent->kind != ExtentKind::Body ||
      (linked && extent->content == Content::Code)) {
    return {};
  }
  const std::string_view bytes =
      as_text(program.memory.bytes_from(entity.address)).substr(0, extent->size);
  if (bytes.empty() || extent->content == Content::String) return bytes;
  if (!linked) return without_fixups(program.memory, entity.address, bytes, buffer);

  auto pointer = std::partition_point(program.pointers.begin(), program.pointers.end(),
                                      [&](const Pointer& p) { return p.at < entity.address; });
  if (pointer == program.pointers.end() || pointer->at >= extent->end()) return bytes;
  buffer = bytes;
  for (; pointer != program.pointers.end() && pointer->at < extent->end(); ++pointer) {
    const std::size_t offset = pointer->at - entity.address;
    std::fill_n(buffer.begin() + static_cast<std::ptrdiff_t>(offset),
                std::min<std::size_t>(program.image.target.pointer_size, buffer.size() - offset),
                0);
  }
  return buffer;
}

std::uint64_t content_hash(const Program& program, Index entity) {
  const FunctionTrace& trace = program.code.trace_of(entity);
  if (!trace.spans.empty()) return trace.hash;
  thread_local std::string buffer;
  const std::string_view bytes = steady_bytes(program, entity, buffer);
  return bytes.empty() ? 0 : hash_text(bytes);
}

Fingerprints take_fingerprints(const Program& program) {
  const StageTimer timer("take fingerprints");
  const PartGraph& graph = program.graph;
  const std::size_t count = graph.entity_count();
  Fingerprints prints = {std::vector<std::uint64_t>(count), std::vector<std::uint64_t>(count),
                         std::vector<std::uint64_t>(graph.part_count())};
  // What stands for an entity in the fingerprints of those that refer to it.
  std::vector<std::uint64_t> looks(count);
  parallel_for(count, [&](std::size_t i, unsigned) {
    const Entity& entity = program.entity(static_cast<Index>(i));
    prints.keys[i] = key_of(program, entity);
    prints.entities[i] = content_hash(program, static_cast<Index>(i));
    looks[i] = entity.name.empty() ? prints.entities[i] : prints.keys[i];
  });

  parallel_for(count, [&](std::size_t i, unsigned) {
    const auto entity = static_cast<Index>(i);
    const std::uint64_t own = prints.entities[i];
    if (own == 0) return;
    const FunctionTrace& trace = program.code.trace_of(entity);
    const Index first = graph.first_part(entity);
    for (Index part = first; part < graph.first_part(entity + 1); ++part) {
      std::uint64_t targets = 0;
      for (const Link& link : graph.links_of_part(part)) {
        const bool counts = link.to != entity && link.access != Access::Table;
        targets = mix(targets, counts ? looks[link.to] : 0);
      }
      prints.parts[part] = mix(trace.zones.empty() ? own : trace.zones[part - first].hash, targets);
      prints.entities[i] = mix(prints.entities[i], targets);
    }
  });
  return prints;
}

}  // namespace sizediff

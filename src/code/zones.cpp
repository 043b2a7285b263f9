#include "code/zones.h"

#include <algorithm>
#include <cstring>

#include "base/hash.h"
#include "code/memory/laid_out.h"

namespace sizediff {
namespace {

// For each eight bits of FunctionTrace::varying, a word whose bytes are ones where theirs are
// steady.
constexpr auto kSteadyMasks = [] {
  std::array<std::uint64_t, 256> masks{};
  for (unsigned bits = 0; bits < masks.size(); ++bits) {
    std::array<std::uint8_t, 8> bytes{};
    for (unsigned i = 0; i < bytes.size(); ++i) bytes[i] = (bits >> i & 1) != 0 ? 0 : 0xff;
    masks[bits] = std::bit_cast<std::uint64_t>(bytes);
  }
  return masks;
}();

// Whether any literal could be a distance, as nothing tells which are.
bool hides_distances(const Memory& memory) {
  return memory.image().target.position_independent && !memory.is_unlinked();
}

// Arm's position-independent code adds the program counter to a literal, even in a program that is
// linked to a fixed address. Gives the instructions that load such a distance, in order.
std::vector<Index> loads_of_distances(const FunctionView& function) {
  const Memory& memory = function.surroundings.memory;
  if (memory.image().target.architecture != Architecture::Arm || hides_distances(memory) ||
      function.seen.literals.empty()) {
    return {};
  }
  std::vector<std::uint32_t> distances;
  for (const SeenReference& reference : function.seen.references) {
    const Instruction& instruction = function.body.instructions()[reference.instruction];
    // The program counter is two instructions ahead: `add r0, pc` has 2 bytes in Thumb, else 4.
    const Address counter =
        function.body.addresses[reference.instruction] + Address{2} * instruction.size;
    for (const Step& step : instruction.used_steps()) {
      if (!step.b.is_constant() && static_cast<Address>(step.b.constant) == counter) {
        distances.push_back(static_cast<std::uint32_t>(reference.target - counter) & ~1U);
      }
    }
  }
  std::sort(distances.begin(), distances.end());
  std::vector<Index> loads;
  for (const SeenConstant& literal : function.seen.literals) {
    if (literal.size == 4 && std::binary_search(distances.begin(), distances.end(),
                                                static_cast<std::uint32_t>(literal.number) & ~1U)) {
      loads.push_back(literal.instruction);
    }
  }
  std::sort(loads.begin(), loads.end());
  return loads;
}

}  // namespace

void append_steady_bytes(const FunctionTrace& trace, const Memory& memory, std::string& bytes) {
  const std::size_t start = bytes.size();
  for (const ZoneSpan* span = trace.spans.begin(); span != trace.spans.end();) {
    const Address address = span->address;
    const Bytes rest = memory.bytes_from(address);
    std::size_t size = 0;
    do {
      size += (span++)->size;
    } while (span != trace.spans.end() && span->address == address + size && size < rest.size());
    bytes += as_text(rest.first(std::min(size, rest.size())));
  }
  const std::size_t end = bytes.size();
  bytes.resize(std::max(end, start + std::size_t{8} * trace.varying.size()));
  char* next = bytes.data() + start;
  for (const std::uint8_t bits : trace.varying) {
    std::uint64_t word = 0;
    std::memcpy(&word, next, sizeof word);
    word &= kSteadyMasks[bits];
    std::memcpy(next, &word, sizeof word);
    next += sizeof word;
  }
  bytes.resize(end);
}

FunctionTrace ZoneBuilder::build(const FunctionView& function, std::span<const BlockFacts> facts,
                                 const FunctionSwitches& switches,
                                 std::span<const JumpTable> tables, TraceStorage& storage) {
  zones_.clear();
  zone_numbers_.clear();
  assign_instructions(function, facts, switches);
  find_inlays(function, tables);
  cut_spans(function, facts);
  collect_references(function, tables, storage.sites);
  mark_varying(function);

  FunctionTrace trace;
  trace.spans = store(spans_, *storage.rest);
  trace.references = store(references_, storage.references);
  trace.varying = store(varying_, *storage.rest);
  trace.switches = store(switches.switches, *storage.rest);
  if (!trace.switches.empty()) trace.paths = store(switches.paths, *storage.rest);
  trace.undecoded = static_cast<std::uint16_t>(std::min(function.body.undecoded, 0xffffU));
  trace.always_fails = facts[kEntryBlock].error;

  steady_.clear();
  append_steady_bytes(trace, function.surroundings.memory, steady_);
  std::string_view rest = steady_;
  for (const ZoneSpan& span : spans_) {
    const std::uint64_t hash = hash_text(rest.substr(0, span.size));
    rest.remove_prefix(std::min<std::size_t>(span.size, rest.size()));
    Zone& zone = zones_[span.zone];
    zone.hash = mix(zone.hash, hash);
    zone.size += span.size;
    trace.hash = mix(trace.hash, hash);
  }
  for (const JumpTable& table : tables) {
    for (const JumpTable::Target& target : table.targets) {
      trace.hash = mix(mix(trace.hash, target.instruction), target.lanes);
    }
  }
  trace.zones = store(zones_, *storage.rest);
  return trace;
}

std::uint16_t ZoneBuilder::zone_for(const Zone& wanted) {
  constexpr std::size_t kFewZones = 8;
  const auto key_of = [](const Zone& zone) {
    return std::uint64_t{zone.path} << 32 | std::uint64_t{zone.dispatches} << 16 |
           (zone.error ? 2U : 0U) | (zone.data ? 1U : 0U);
  };
  const std::uint64_t key = key_of(wanted);
  for (std::size_t i = 0; i < std::min(zones_.size(), kFewZones); ++i) {
    if (key_of(zones_[i]) == key) return static_cast<std::uint16_t>(i);
  }
  const auto fresh = static_cast<std::uint16_t>(zones_.size());
  if (zones_.size() >= kFewZones) {
    if (const auto known = zone_numbers_.find(key); known != zone_numbers_.end())
      return known->second;
    if (fresh == kSelectionCheck) return 0;
    zone_numbers_.emplace(key, fresh);
  }
  zones_.push_back(wanted);
  return fresh;
}

void ZoneBuilder::assign_instructions(const FunctionView& function,
                                      std::span<const BlockFacts> facts,
                                      const FunctionSwitches& switches) {
  zone_of_.resize(function.body.count);
  for (Index b = kEntryBlock; b < function.graph.size(); ++b) {
    const Block& block = function.graph[b];
    const BlockCases& cases = switches.blocks[b];
    const Index first_test = std::min(cases.first_test, block.end);
    if (first_test > block.first) {
      const std::uint16_t zone = facts[b].filler
                                     ? zone_of_[block.first - 1]
                                     : zone_for({.path = cases.path, .error = facts[b].error});
      std::fill(zone_of_.begin() + block.first, zone_of_.begin() + first_test, zone);
    }
    if (first_test < block.end) {
      std::fill(zone_of_.begin() + first_test, zone_of_.begin() + block.end,
                zone_for({.path = cases.test_path, .dispatches = cases.dispatches}));
    }
  }
}

void ZoneBuilder::find_inlays(const FunctionView& function, std::span<const JumpTable> tables) {
  inlays_.clear();
  for (const SeenConstant& literal : function.seen.literals) {
    inlays_.push_back(
        {static_cast<Address>(literal.place.offset), literal.size, zone_of_[literal.instruction]});
  }
  for (const JumpTable& table : tables) {
    inlays_.push_back({table.address, table.size, zone_of_[table.jump]});
  }
  std::stable_sort(inlays_.begin(), inlays_.end(),
                   [](const Inlay& a, const Inlay& b) { return a.address < b.address; });
  // What several zones read belongs to none of their cases, and is an error path's only if all are.
  for (auto first = inlays_.begin(), next = first; first != inlays_.end(); first = next) {
    for (; next != inlays_.end() && next->address == first->address; ++next) {
      const Zone a = zones_[first->reader];
      const Zone b = zones_[next->reader];
      if (first->reader == next->reader) continue;
      first->reader = zone_for(
          {.path = a.path == b.path ? a.path : std::uint16_t{0}, .error = a.error && b.error});
    }
  }
}

void ZoneBuilder::add_span(Address address, std::uint64_t size, std::uint16_t zone,
                           bool starts_error_block) {
  if (size == 0) return;
  if (!spans_.empty() && !starts_error_block && spans_.back().zone == zone &&
      spans_.back().address + spans_.back().size == address) {
    spans_.back().size += static_cast<std::uint32_t>(size);
  } else {
    spans_.push_back({address, static_cast<std::uint32_t>(size), zone, starts_error_block});
  }
}

void ZoneBuilder::add_data(Address start, Address end, std::uint16_t neighbour) {
  const auto add = [&](Address stop, std::uint16_t reader) {
    if (stop <= start) return;
    Zone zone = zones_[reader];
    zone.data = true;
    add_span(start, stop - start, zone_for(zone), false);
    start = stop;
  };
  auto inlay = std::partition_point(inlays_.begin(), inlays_.end(),
                                    [&](const Inlay& i) { return i.address < start; });
  for (; inlay != inlays_.end() && inlay->address < end; ++inlay) {
    add(inlay->address, neighbour);
    neighbour = inlay->reader;
    add(std::min(end, inlay->address + inlay->size), neighbour);
  }
  add(end, neighbour);
}

void ZoneBuilder::cut_spans(const FunctionView& function, std::span<const BlockFacts> facts) {
  const Body& body = function.body;
  const auto starts_error_block = [&](Index b) {
    const std::span<const Index> before = function.graph.predecessors(b);
    return facts[b].error && !facts[b].filler &&
           (before.empty() || std::any_of(before.begin(), before.end(), [&](Index from) {
              return !facts[from].error && !facts[from].filler;
            }));
  };
  spans_.clear();
  std::uint16_t zone = 0;
  for (std::size_t part = 0; part < body.parts.size(); ++part) {
    Address at = body.parts[part].address;
    for (Index i = body.part_starts[part]; i < body.part_starts[part + 1];) {
      if (body.addresses[i] > at) add_data(at, body.addresses[i], zone);
      const Index b = function.graph.block_of(i);
      const Block& block = function.graph[b];
      const Index first = i;
      zone = zone_of_[i];
      // Data ends a block, and only a block's last instructions can be in another zone.
      for (i = block.end; zone_of_[i - 1] != zone;) --i;
      at = body.addresses[i - 1] + body.instructions()[i - 1].size;
      add_span(body.addresses[first], at - body.addresses[first], zone,
               first == block.first && starts_error_block(b));
    }
    if (at < body.parts[part].end()) add_data(at, body.parts[part].end(), zone);
  }
}

// In the order of their instructions, so that two copies of a function list them alike.
void ZoneBuilder::collect_references(const FunctionView& function,
                                     std::span<const JumpTable> tables,
                                     std::vector<CodeSite>& sites) {
  const Body& body = function.body;
  const bool has_lines = function.surroundings.memory.image().find_lines != nullptr;
  const auto add_site = [&](Index instruction, Index to) {
    if (has_lines && to != kNoIndex) {
      sites.push_back({body.addresses[instruction], body.parts[0].entity, to});
    }
  };
  thread_local std::vector<SeenReference> seen;
  seen = function.seen.references;
  // A distance can happen to be an address too.
  const std::vector<Index> distances = loads_of_distances(function);
  std::erase_if(seen, [&](const SeenReference& reference) {
    return std::binary_search(distances.begin(), distances.end(), reference.instruction);
  });
  for (SeenReference& reference : seen) {
    for (const JumpTable& table : tables) {
      if (table.address != reference.target) continue;
      reference = {.target = table.address,
                   .instruction = table.jump,
                   .access = Access::Table,
                   .origin = reference.origin};
    }
  }
  std::sort(seen.begin(), seen.end(), [](const SeenReference& a, const SeenReference& b) {
    return a.instruction != b.instruction ? a.instruction < b.instruction : a.target < b.target;
  });

  references_.clear();
  sources_.clear();
  auto next = seen.begin();
  const auto add_up_to = [&](Index end) {
    for (; next != seen.end() && next->instruction < end; ++next) {
      if (body.part_at(next->target) != kNoIndex) continue;
      const Index entity = function.surroundings.layout.entity_at(next->target);
      if (entity == kNoIndex || entity != function.callees[next->instruction]) {
        references_.push_back({next->target, entity, zone_of_[next->instruction], next->access,
                               next->is_derived, next->lacks_thumb_bit});
        sources_.push_back(*next);
        add_site(next->instruction, entity);
      }
    }
  };
  for (const Index i : body.branches) {
    if (function.callees[i] == kNoIndex) continue;
    add_up_to(i);
    references_.push_back(
        {body.instructions()[i].target, function.callees[i], zone_of_[i], Access::Call});
    sources_.push_back({body.instructions()[i].target, i, Access::Call});
    add_site(i, function.callees[i]);
  }
  add_up_to(body.count);
}

[[gnu::flatten]] void ZoneBuilder::mark_varying(const FunctionView& function) {
  const Body& body = function.body;
  varying_.assign(total_size(body.parts) / 8 + 2, 0);
  const auto mark_byte = [&](std::size_t at) {
    if (at / 8 < varying_.size()) varying_[at / 8] |= static_cast<std::uint8_t>(1U << (at % 8));
  };
  const auto mark = [&](Index i) {
    const Instruction& instruction = body.instructions()[i];
    const std::size_t at = offset_in(body.parts, body.addresses[i]) + instruction.field_offset;
    unsigned bits = 0;
    for (unsigned byte = 0; byte < 4; ++byte) {
      bits |= static_cast<unsigned>((instruction.field_mask >> 8 * byte & 0xff) != 0) << byte;
    }
    if (at / 8 + 1 >= varying_.size()) return;
    varying_[at / 8] |= static_cast<std::uint8_t>(bits << at % 8);
    varying_[at / 8 + 1] |= static_cast<std::uint8_t>(bits << at % 8 >> 8);
  };
  for (const Index i : function.seen.address_parts) mark(i);
  for (Index b = kEntryBlock; b < function.graph.size(); ++b) {
    const Block& block = function.graph[b];
    if (!zones_[zone_of_[block.first]].error) continue;
    for (Index i = block.first; i < block.end; ++i) mark(i);
  }
  for (const Index i : body.branches) {
    const Instruction& instruction = body.instructions()[i];
    const bool leaves = instruction.flow == Flow::Call ||
                        (instruction.flow == Flow::Jump &&
                         body.part_at(instruction.target) != body.part_at(body.addresses[i]));
    if (leaves) mark(i);
  }

  const Memory& memory = function.surroundings.memory;
  const auto mark_inlay = [&](Address address, std::uint64_t size) {
    for (std::uint64_t i = 0; i < size && body.part_at(address + i) != kNoIndex; ++i) {
      mark_byte(offset_in(body.parts, address + i));
    }
  };
  const std::vector<Index> distances = loads_of_distances(function);
  for (const SeenConstant& literal : function.seen.literals) {
    if (hides_distances(memory) ||
        std::binary_search(distances.begin(), distances.end(), literal.instruction) ||
        memory.section_at(literal.number) != nullptr) {
      mark_inlay(static_cast<Address>(literal.place.offset), literal.size);
    }
  }
  for (const Inlay& inlay : inlays_) {
    if (inlay.size > 8) mark_inlay(inlay.address, inlay.size);
  }
  for (const Extent& part : body.parts) {
    for (const Fixup& fixup : memory.fixups_in(part.address, part.size)) {
      for (unsigned bytes = fixup.bytes; bytes != 0; bytes &= bytes - 1) {
        mark_inlay(fixup.at + std::countr_zero(bytes), 1);
      }
    }
  }
}

}  // namespace sizediff

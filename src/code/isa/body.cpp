#include "code/isa/body.h"

#include <algorithm>
#include <map>

#include "code/isa/thumb_tables.h"
#include "code/memory/mode_cursor.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kWidestAlignment = 64;

// Literal pools follow the code that loads from them, so a sweep finds them without mapping
// symbols.
void note_literals(const Instruction& instruction, Address address, Address end,
                   std::map<Address, unsigned>& literals) {
  for (const Step& step : instruction.used_steps()) {
    const auto target = static_cast<Address>(step.b.constant);
    if (step.operation == Operation::Load && step.b.is_constant() && target > address &&
        target < end) {
      literals[target] = std::max<unsigned>({literals[target], step.size, 4});
    }
  }
}

// In an object, lui and movw start an address only where a relocation says so. What is relative to
// the program counter needs none within its section.
void mind_relocations(Instruction& instruction, Address at, const Section& section,
                      const Memory& memory) {
  constexpr std::uint64_t kPage = 0x1000;
  Step& step = instruction.steps[0];
  if (instruction.step_count == 0 || step.operation != Operation::MoveUpper) return;
  const std::span<const Fixup> fixups = memory.fixups_in(at, instruction.size);
  if (!fixups.empty()) {
    if (fixups[0].bytes == 0) instruction.overwrites |= mask_of(step.to);
  } else if (step.b.constant + kPage - section.address > section.size + 2 * kPage) {
    step.operation = Operation::Move;
  }
}

void decode_part(Decoder& decoder, const Memory& memory, const Extent& part, Body& body) {
  const Image& image = memory.image();
  const Section& section = image.sections[part.section];
  const Bytes code = section.bytes.subspan(part.address - section.address, part.size);
  const bool has_literals = image.target.architecture != Architecture::X86_64;
  const bool is_unlinked = memory.is_unlinked();
  ModeCursor modes(image, part.address);
  std::map<Address, unsigned> literals;
  Address next_in_line = part.address;
  decoder.restart();

  for (Address at = part.address; at < part.end();) {
    const CodeMode mode = modes.mode_at(at);
    if (mode == CodeMode::Data) {
      at = modes.next_change();
      continue;
    }
    if (!literals.empty() && literals.begin()->first <= at) {
      at = std::max(at, literals.begin()->first + literals.begin()->second);
      literals.erase(literals.begin());
      continue;
    }
    // A function that reaches to the next can end with the zeros that align that one.
    if (!has_literals && part.end() - at < kWidestAlignment && at > part.address &&
        as_text(code.subspan(at - part.address)).find_first_not_of('\0') ==
            std::string_view::npos) {
      return;
    }
    if (body.count == body.storage.size()) body.storage.resize(body.count + body.count / 2 + 256);
    Instruction& instruction = body.storage[body.count];
    if (!decoder.decode(code.subspan(at - part.address), at, mode, instruction)) {
      ++body.undecoded;
      body.lost_step |= instruction.size == 0;
      const std::uint8_t size = instruction.size != 0 ? instruction.size : has_literals ? 2 : 1;
      instruction = {};
      instruction.size = static_cast<std::uint8_t>(std::min<Address>(size, part.end() - at));
      instruction.overwrites = kFlagsMask;
    }
    if (is_unlinked) mind_relocations(instruction, at, section, memory);
    if (has_literals) note_literals(instruction, at, part.end(), literals);
    if (at != next_in_line) body.after_data.push_back(body.count);
    next_in_line = at + instruction.size;
    body.addresses.push_back(at);
    if (instruction.flow > Flow::Nop) body.branches.push_back(body.count);
    ++body.count;
    if (mode == CodeMode::Thumb && instruction.flow == Flow::Call)
      rewrite_case_call(instruction, at, memory);
    at += instruction.size;
    // Where a mapping symbol follows, it tells better.
    if (mode == CodeMode::Thumb && instruction.flow == Flow::JumpIndirect &&
        modes.next_change() > at + 2) {
      at += inline_table_size(body.instructions(), at, part, memory);
    }
  }
}

}  // namespace

Index Body::instruction_at(Address address) const {
  const Index part = part_at(address);
  if (part == kNoIndex) return kNoIndex;
  // Without a branch in the loop, as a processor cannot predict a search.
  Index found = part_starts[part];
  Index span = part_starts[part + 1] - found;
  if (span == 0) return kNoIndex;
  for (; span > 1; span -= span / 2) found += addresses[found + span / 2] <= address ? span / 2 : 0;
  return addresses[found] == address ? found : kNoIndex;
}

void decode_body(Decoder& decoder, const Memory& memory, std::span<const Extent> parts,
                 Body& body) {
  body.parts = parts;
  body.part_starts.assign(1, 0);
  body.addresses.clear();
  body.branches.clear();
  body.after_data.clear();
  body.count = 0;
  body.undecoded = 0;
  body.lost_step = false;
  for (const Extent& part : parts) {
    decode_part(decoder, memory, part, body);
    body.part_starts.push_back(body.count);
  }
}

}  // namespace sizediff

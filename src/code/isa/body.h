// A function's instructions, decoded in one sweep that steps over the data among them.
#pragma once

#include <span>
#include <vector>

#include "code/isa/decoder.h"
#include "code/memory/extent.h"
#include "code/memory/memory.h"

namespace sizediff {

// Larger functions are not looked into: their instructions would take hundreds of megabytes.
inline constexpr std::uint64_t kLargestBody = 4 << 20;

// Meant to be filled again and again, so that its storage is allocated once.
struct Body {
  // The hot part first.
  std::span<const Extent> parts;
  // Where each part's instructions start, and one more entry for the end.
  std::vector<Index> part_starts;
  std::vector<Address> addresses;
  // The instructions that call, jump, return or trap, in order. Most passes need no others.
  std::vector<Index> branches;
  // The instructions that follow data.
  std::vector<Index> after_data;
  Index count = 0;
  unsigned undecoded = 0;
  // Set where the sweep had to guess where the next instruction starts.
  bool lost_step = false;

  std::span<Instruction> instructions() { return {storage.data(), count}; }
  std::span<const Instruction> instructions() const { return {storage.data(), count}; }

  // The part that holds an address, or kNoIndex.
  Index part_at(Address address) const {
    for (Index i = 0; i < parts.size(); ++i) {
      if (address - parts[i].address < parts[i].size) return i;
    }
    return kNoIndex;
  }
  // The instruction that starts at an address, or kNoIndex.
  Index instruction_at(Address address) const;

  // Only the first `count` are this function's.
  std::vector<Instruction> storage;
};

// The parts' bytes must be at hand.
void decode_body(Decoder& decoder, const Memory& memory, std::span<const Extent> parts, Body& body);

}  // namespace sizediff

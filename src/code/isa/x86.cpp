#include "code/isa/decoder.h"

#include <cstddef>
#include <cstring>

#include "base/hash.h"
#include "base/hash_index.h"
#include "code/isa/capstone.h"
#include "code/isa/x86_encoding.h"
#include "code/isa/x86_lowering.h"

namespace sizediff {
namespace {

std::uint64_t little_endian(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  return word;
}

std::uint64_t low_bytes(std::uint64_t word, unsigned count) {
  return count >= 8 ? word : word & ((std::uint64_t{1} << (8 * count)) - 1);
}

std::int64_t signed_field(const std::uint8_t* bytes, unsigned size) {
  if (size == 0) return 0;
  const unsigned spare = 64 - 8 * size;
  return static_cast<std::int64_t>(little_endian(bytes) << spare) >> spare;
}

// Most instructions have one step or none, and the steps are most of an instruction's size.
void copy(const Instruction& from, Instruction& to) {
  std::memcpy(static_cast<void*>(&to), &from, offsetof(Instruction, steps) + sizeof(Step));
  for (unsigned i = 1; i < from.step_count; ++i) to.steps[i] = from.steps[i];
}

class X86Decoder final : public Decoder {
 public:
  bool decode(Bytes code, Address address, CodeMode /*mode*/, Instruction& out) override {
    const std::uint8_t* bytes = code.data();
    if (code.size() < kX86Window) {
      window_.fill(0);
      std::memcpy(window_.data(), bytes, code.size());
      bytes = window_.data();
    }
    const X86Encoding encoding = measure_x86(bytes);
    if (encoding.head_size == 0 || encoding.size() > code.size()) {
      out.size = 0;
      return false;
    }
    if (encoding.only_vectors && !encoding.has_memory_operand) {
      static constexpr Instruction kNoEffect;
      copy(kNoEffect, out);
      out.size = static_cast<std::uint8_t>(encoding.size());
      return true;
    }
    const Known& known = look_up(bytes, encoding);
    copy(known.pattern.instruction, out);
    if (encoding.size() > encoding.head_size) {
      fill_in(known.pattern, bytes, encoding, address + encoding.size(), out);
    }
    return known.understood;
  }

  std::string text(Bytes code, Address address, CodeMode /*mode*/) override {
    return capstone_.text(code, address);
  }

 private:
  struct Known {
    std::array<std::uint64_t, 2> head;
    bool understood;
    X86Pattern pattern;
  };

  const Known& look_up(const std::uint8_t* bytes, const X86Encoding& encoding) {
    const unsigned size = encoding.head_size;
    // All ones is valid in each of those fields, also where an instruction does not use it.
    const std::uint64_t low = low_bytes(little_endian(bytes), size) |
                              (encoding.only_vectors ? encoding.vector_registers : 0);
    const std::uint64_t high = size > 8 ? low_bytes(little_endian(bytes + 8), size - 8) : 0;
    const auto fresh = static_cast<Index>(known_.size());
    const Index index = index_.find_or_add(low + high * 31, fresh, [&](Index i) {
      return known_[i].head[0] == low && known_[i].head[1] == high;
    });
    if (index == fresh) known_.push_back(learn({low, high}, encoding));
    return known_[index];
  }

  // A vector instruction that Capstone does not know is no branch, and what it does to the integer
  // registers hardly matters to a switch, so it counts as understood.
  Known learn(const std::array<std::uint64_t, 2>& head, const X86Encoding& encoding) {
    // Capstone sees the head alone, so that the pattern is the same whichever instruction came
    // first.
    std::array<std::uint8_t, kX86Window> bare{};
    for (unsigned i = 0; i < encoding.head_size; ++i)
      bare[i] = static_cast<std::uint8_t>(head[i / 8] >> (i % 8 * 8));
    const cs_insn* decoded = capstone_.read({bare.data(), encoding.size()});
    Known known = {head, encoding.vector || encoding.only_vectors};
    Instruction& instruction = known.pattern.instruction;
    if (decoded != nullptr && decoded->size == encoding.size()) {
      known.understood = true;
      known.pattern = lower_x86(capstone_.handle(), *decoded);
    } else {
      instruction.overwrites = encoding.only_vectors ? 0 : kFlagsMask;
      if (encoding.rip_relative) {
        instruction.add({.operation = Operation::Load});
        known.pattern.displaced_steps = 1;
      }
    }
    instruction.size = static_cast<std::uint8_t>(encoding.size());
    const bool displaced = encoding.immediate_size == 0 || encoding.rip_relative ||
                           (encoding.displacement_size >= 4 && encoding.immediate_size < 4);
    instruction.field_offset = encoding.head_size + (displaced ? 0 : encoding.displacement_size);
    instruction.field_mask = static_cast<std::uint32_t>(low_bytes(
        ~std::uint64_t{0}, displaced ? encoding.displacement_size : encoding.immediate_size));
    return known;
  }

  static void fill_in(const X86Pattern& pattern, const std::uint8_t* bytes,
                      const X86Encoding& encoding, Address next, Instruction& out) {
    bytes += encoding.head_size;
    const auto displacement = static_cast<Address>(signed_field(bytes, encoding.displacement_size));
    const std::int64_t immediate =
        signed_field(bytes + encoding.displacement_size, encoding.immediate_size);
    out.target = next + static_cast<Address>(immediate);
    for (unsigned steps = pattern.displaced_steps; steps != 0; steps &= steps - 1) {
      out.steps[static_cast<std::size_t>(std::countr_zero(steps))].b.constant =
          static_cast<std::int64_t>(displacement + (encoding.rip_relative ? next : 0));
    }
    if (encoding.immediate_size == 0) return;
    for (unsigned steps = pattern.immediate_steps; steps != 0; steps &= steps - 1) {
      out.steps[static_cast<std::size_t>(std::countr_zero(steps))].b.constant = immediate;
    }
  }

  Disassembler capstone_{CS_ARCH_X86, CS_MODE_64};
  HashIndex index_{4096};
  std::vector<Known> known_;
  std::array<std::uint8_t, kX86Window> window_{};
};

}  // namespace

std::unique_ptr<Decoder> make_x86_decoder() { return std::make_unique<X86Decoder>(); }

}  // namespace sizediff

// The encodings are those of the Xtensa Instruction Set Architecture Reference Manual.

#include "code/isa/xtensa.h"

#include <optional>

#include "read/byte_reader.h"

namespace sizediff {
namespace {

// The lowest four bits of an instruction.
enum Opcode : std::uint8_t {
  kLiteralLoad = 1,
  kCall = 5,
  kJumpOrTest = 6,
  kBranch = 7,
  kFirstNarrow = 8,
  kNarrowBranch = 12,
  // The ESP32-S3's vector instructions.
  kFirstWide = 14
};

std::size_t length_of(std::uint8_t first_byte) {
  const unsigned opcode = first_byte & 0xf;
  return opcode < kFirstNarrow ? 3 : opcode < kFirstWide ? 2 : 4;
}

bool is_jump(std::uint32_t word) { return (word & 0x3f) == kJumpOrTest; }

// j, jx, ret, retw, ret.n, retw.n, ill and ill.n.
bool ends_block(std::uint32_t word) {
  return is_jump(word) || (word & 0xfff0ff) == 0xa0 || word == 0x80 || word == 0x90 ||
         word == 0xf00d || word == 0xf01d || word == 0 || word == 0xf06d;
}

// From four bytes after the instruction's start.
std::optional<Address> branch_distance(std::uint32_t word) {
  constexpr std::uint32_t kEntry = 0x36;
  constexpr std::uint32_t kLoopOrFlagTest = 0x76;
  const unsigned opcode = word & 0xf;
  if (opcode == kNarrowBranch && (word & 0x80) != 0) return (word & 0x30) | word >> 12;
  if ((opcode != kJumpOrTest && opcode != kBranch) || (word & 0xff) == kEntry) return std::nullopt;
  if (is_jump(word)) return sign_extend(word >> 6, 18);
  if ((word & 0x3f) == 0x16) return sign_extend(word >> 12, 12);
  if ((word & 0xff) == kLoopOrFlagTest && (word & 0x8000) != 0) return word >> 16;
  return sign_extend(word >> 16, 8);
}

// Where nothing falls through, the assembler aligns the next label with up to three zeros. An
// instruction can start with a zero too, so a label that a branch has named decides first.
std::size_t skip_alignment(Bytes code, std::size_t at, Address start,
                           const std::vector<bool>& labels) {
  std::size_t aligned = at;
  for (std::size_t i = at; i < code.size() && i <= at + 3; ++i) {
    if (labels[i]) return i;
    if ((start + i) % 4 == 0 || (code[i] != 0 && aligned == at)) aligned = i;
    if (code[i] != 0) break;
  }
  return aligned;
}

}  // namespace

std::vector<XtensaReference> find_xtensa_references(Bytes code, Address start) {
  constexpr Address kAddressMask = 0xffffffff;
  constexpr Address kWordMask = ~Address{3};
  std::vector<XtensaReference> found;
  std::vector<bool> labels(code.size());
  for (std::size_t at = 0; at < code.size() && length_of(code[at]) <= code.size() - at;) {
    const std::size_t length = length_of(code[at]);
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < length; ++i) word |= std::uint32_t{code[at + i]} << (8 * i);
    const Address here = start + at;
    if ((word & 0xf) == kLiteralLoad) {
      const Address back = 4 * (0x10000 - Address{word >> 8});
      found.push_back({here, (((here + 3) & kWordMask) - back) & kAddressMask, true});
    } else if ((word & 0xf) == kCall) {
      const Address distance = 4 * static_cast<Address>(sign_extend(word >> 6, 18));
      found.push_back({here, ((here & kWordMask) + 4 + distance) & kAddressMask});
    } else if (const std::optional<Address> distance = branch_distance(word)) {
      const Address target = (here + 4 + *distance) & kAddressMask;
      if (target - start < code.size()) {
        labels[target - start] = true;
      } else if (is_jump(word)) {
        found.push_back({here, target});
      }
    }
    at += length;
    if (ends_block(word)) at = skip_alignment(code, at, start, labels);
  }
  return found;
}

}  // namespace sizediff

#include "read/elf/target.h"

#include <elf.h>

namespace sizediff {
namespace {

Architecture architecture_of(const ElfFile& elf) {
  if (elf.machine == EM_X86_64) return Architecture::X86_64;
  if (elf.machine == EM_AARCH64) return Architecture::AArch64;
  if (elf.machine == EM_ARM) return Architecture::Arm;
  return elf.machine == EM_RISCV ? Architecture::RiscV : Architecture::Other;
}

CallingConvention convention_of(const ElfFile& elf) {
  CallingConvention convention;
  if (elf.machine == EM_X86_64) convention = kSystemVX86_64;
  if (elf.machine == EM_AARCH64) convention = kAapcs64;
  if (elf.machine == EM_ARM) convention = kAapcs32;
  if (elf.machine == EM_RISCV) convention = kRiscVConvention;
  convention.long_size = elf.encoding.word_size;
  return convention;
}

// From "Addenda to the ABI for the Arm Architecture".
enum ArmTag : std::uint64_t {
  kFileScope = 1,
  kCpuRawName = 4,
  kCpuName = 5,
  kCpuArchitecture = 6,
  kCpuProfile = 7,
  kCompatibility = 32
};
constexpr std::uint64_t kArmV6M = 11;
constexpr std::uint64_t kArmV7EM = 13;
constexpr std::uint64_t kArmV81MMainline = 21;

void read_arm_tags(ByteReader tags, Target& target) {
  while (!tags.at_end()) {
    const std::uint64_t tag = tags.uleb();
    const bool text =
        tag == kCpuRawName || tag == kCpuName || (tag > kCompatibility && tag % 2 == 1);
    const std::uint64_t value = text ? 0 : tags.uleb();
    if (text || tag == kCompatibility) tags.c_string();
    if (tag == kCpuProfile && value == 'M') target.m_profile = true;
    if (tag == kCpuArchitecture && value >= kArmV6M && value <= kArmV7EM) target.m_profile = true;
    if (tag == kCpuArchitecture && value == kArmV81MMainline) target.armv8_1_m = true;
  }
}

// After a version byte come blocks per vendor, and in Arm's own, blocks per scope. Each block's
// length includes its header.
void read_arm_attributes(const ElfFile& elf, const ElfSection& section, Target& target) {
  ByteReader vendors = elf.reader(section);
  if (vendors.u8() != 'A') return;
  while (!vendors.at_end()) {
    ByteReader scopes(vendors.take(std::uint64_t{vendors.u32()} - 4), elf.encoding);
    if (scopes.c_string() != "aeabi") continue;
    while (!scopes.at_end()) {
      const std::uint8_t scope = scopes.u8();
      const Bytes tags = scopes.take(std::uint64_t{scopes.u32()} - 5);
      if (scope == kFileScope) read_arm_tags({tags, elf.encoding}, target);
    }
  }
}

}  // namespace

Target read_target(const ElfFile& elf) {
  Target target{.architecture = architecture_of(elf),
                .pointer_size = elf.encoding.word_size,
                .big_endian = elf.encoding.big_endian,
                .position_independent = elf.type != ET_EXEC};
  target.convention = convention_of(elf);
  const ElfSection* attributes = elf.section_of_type(SHT_ARM_ATTRIBUTES);
  if (elf.machine == EM_ARM && attributes != nullptr) {
    try {
      read_arm_attributes(elf, *attributes, target);
    } catch (const Damage&) {
      // The architecture's tags come first, and the others do not matter here.
    }
  }
  return target;
}

Address find_global_pointer(const ElfFile& elf) {
  constexpr std::uint32_t kAuipcGp = 0x197;
  constexpr std::uint32_t kLuiGp = 0x1b7;
  constexpr std::uint32_t kAddiGpGp = 0x18193;
  for (const ElfSection& section : elf.sections) {
    if (!section.executable()) continue;
    ByteReader code(section.bytes, {.big_endian = false});
    for (std::uint64_t offset = 0; offset + 8 <= section.bytes.size(); offset += 2) {
      const std::uint32_t upper = code.seek(offset).u32();
      const std::uint32_t lower = code.u32();
      const std::uint32_t operation = upper & 0xfff;
      if ((operation != kAuipcGp && operation != kLuiGp) || (lower & 0xfffff) != kAddiGpGp)
        continue;
      const Address base = operation == kAuipcGp ? section.address + offset : 0;
      return elf.encoding.wrap(base + sign_extend(upper - operation, 32) +
                               sign_extend(lower >> 20, 12));
    }
  }
  return 0;
}

}  // namespace sizediff

// What a build is for, and what linked it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sizediff {

// Numbered as in ELF's registry of machines, whatever the build's format. Any other number from
// there is valid too.
enum class Processor : std::uint16_t {
  Unknown = 0,
  X86 = 3,
  M68k = 4,
  Mips = 8,
  PowerPc = 20,
  PowerPc64 = 21,
  IbmZ = 22,
  Arm = 40,
  Sparc = 43,
  X86_64 = 62,
  Avr = 83,
  Xtensa = 94,
  Msp430 = 105,
  Hexagon = 164,
  AArch64 = 183,
  Arc = 195,
  RiscV = 243,
  Bpf = 247,
  LoongArch = 258
};

enum class Linker : std::uint8_t {
  Unknown,
  Gnu,
  Gold,
  Lld,
  LldLink,
  Mold,
  Armlink,
  Iar,
  Ti,
  Apple,
  Msvc
};

// Empty for Unknown. Reports and snapshots hold these names.
std::string name_of(Processor processor);
std::string name_of(Linker linker);

// Unknown for a name that name_of does not give.
Processor processor_named(std::string_view name);
Linker linker_named(std::string_view name);

}  // namespace sizediff

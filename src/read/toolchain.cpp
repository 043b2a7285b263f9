#include "read/toolchain.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace sizediff {
namespace {

using enum Processor;

constexpr auto kProcessorNames =
    std::to_array<std::pair<Processor, std::string_view>>({{Unknown, ""},
                                                           {X86, "x86"},
                                                           {M68k, "m68k"},
                                                           {Mips, "MIPS"},
                                                           {PowerPc, "PowerPC"},
                                                           {PowerPc64, "PowerPC64"},
                                                           {IbmZ, "IBM Z"},
                                                           {Arm, "Arm"},
                                                           {Sparc, "SPARC"},
                                                           {X86_64, "x86-64"},
                                                           {Avr, "AVR"},
                                                           {Xtensa, "Xtensa"},
                                                           {Msp430, "MSP430"},
                                                           {Hexagon, "Hexagon"},
                                                           {AArch64, "AArch64"},
                                                           {Arc, "ARC"},
                                                           {RiscV, "RISC-V"},
                                                           {Bpf, "BPF"},
                                                           {LoongArch, "LoongArch"}});
constexpr std::string_view kByNumber = "ELF machine ";

constexpr auto kLinkerNames = std::to_array<std::string_view>(
    {"", "GNU ld", "gold", "lld", "lld-link", "mold", "armlink", "IAR", "TI", "Apple ld", "MSVC"});

}  // namespace

std::string name_of(Processor processor) {
  for (const auto& [known, name] : kProcessorNames) {
    if (known == processor) return std::string(name);
  }
  return fmt::format("{}{}", kByNumber, static_cast<int>(processor));
}

std::string name_of(Linker linker) {
  return std::string(kLinkerNames[static_cast<std::size_t>(linker)]);
}

Processor processor_named(std::string_view name) {
  for (const auto& [processor, known] : kProcessorNames) {
    if (known == name) return processor;
  }
  std::uint16_t number = 0;
  if (name.starts_with(kByNumber)) {
    std::from_chars(name.data() + kByNumber.size(), name.data() + name.size(), number);
  }
  return Processor{number};
}

Linker linker_named(std::string_view name) {
  const auto* found = std::ranges::find(kLinkerNames, name);
  return static_cast<Linker>(found == kLinkerNames.end() ? 0 : found - kLinkerNames.begin());
}

}  // namespace sizediff

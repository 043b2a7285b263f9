// The formats of relocation tables: REL, RELA, RELR, CREL and Android's packed ones.
#pragma once

#include <functional>

#include "read/elf/elf_file.h"

namespace sizediff {

// Section types that not every <elf.h> has.
inline constexpr std::uint32_t kRelr = 19;
inline constexpr std::uint32_t kAndroidRel = 0x60000001;
inline constexpr std::uint32_t kAndroidRela = 0x60000002;
inline constexpr std::uint32_t kAndroidRelr = 0x6fffff00;
// LLVM's numbers for the section type and the dynamic tag, until the gABI gives them others.
inline constexpr std::uint32_t kCrel = 0x40000014;
inline constexpr std::uint64_t kCrelTag = 0x40000026;

// The type of RELR's entries, which is the processor's RELATIVE.
inline constexpr std::uint32_t kImpliedRelative = ~std::uint32_t{0};

struct Relocation {
  // An address, or in an object an offset into the section that is patched.
  std::uint64_t offset = 0;
  std::uint32_t type = 0;
  std::uint32_t symbol = 0;
  // In two's complement. Where there is none, the patched bytes hold it.
  std::optional<std::uint64_t> addend;
  // Its own bytes in the table; none where entries share them.
  FileRange entry;
};

bool is_relocation_table(const ElfSection& section);

// Whether it is in one of the forms that compilers write into objects.
bool is_object_relocation_table(const ElfSection& section);

// Of the CREL table that `bytes` start with; only its entries tell. Throws Damage.
std::uint64_t crel_size(const ElfFile& elf, Bytes bytes);

// Throws Damage.
void for_each_relocation(const ElfFile& elf, const ElfSection& table,
                         const std::function<void(const Relocation&)>& visit);

}  // namespace sizediff

#include "read/elf/object_relocations.h"

#include <elf.h>

#include <algorithm>

#include "read/elf/relocation_table.h"

namespace sizediff {
namespace {

bool counts_from_itself(const ElfFile& elf, const Relocation& relocation) {
  return (elf.machine == EM_X86_64 &&
          (relocation.type == R_X86_64_PC32 || relocation.type == R_X86_64_PLT32)) ||
         (elf.machine == EM_386 && relocation.type == R_386_PC32);
}

// Nothing where it is hidden in the bits of an instruction.
std::optional<std::uint64_t> addend_of(const ElfFile& elf, const Relocation& relocation,
                                       const ElfSection& patched) {
  if (relocation.addend) return relocation.addend;
  const std::uint32_t type = relocation.type;
  const bool arm = elf.machine == EM_ARM;
  const bool whole_word = arm ? type == R_ARM_ABS32 || type == R_ARM_TARGET1 || type == R_ARM_PREL31
                              : elf.machine == EM_386 && (type == R_386_32 || type == R_386_PC32 ||
                                                          type == R_386_GOTOFF);
  if (!whole_word || !fits(relocation.offset, 4, patched.bytes.size())) return std::nullopt;
  return sign_extend(elf.reader(patched).seek(relocation.offset).u32(),
                     arm && type == R_ARM_PREL31 ? 31 : 32);
}

// Assemblers refer to local things by their section and an addend. Nothing where that is unclear.
std::optional<Address> target_of(const ElfFile& elf, const Relocation& relocation,
                                 const ElfSymbol& symbol, const ElfSection& patched,
                                 Content patched_content) {
  const ElfSection& home = elf.section(symbol.section);
  std::optional<std::uint64_t> addend = addend_of(elf, relocation, patched);
  if (addend && counts_from_itself(elf, relocation) && patched_content != Content::Unwind) {
    // x86 code counts from the end of the field. A jump table counts from its own start.
    addend = patched_content == Content::Code ? std::optional(*addend + 4) : std::nullopt;
  }
  Address target = symbol.address;
  if (symbol.type == STT_SECTION) {
    if (!addend) return std::nullopt;
    target += *addend;
  } else if (addend && (*addend < symbol.size || symbol.size == 0) &&
             home.holds(target + *addend)) {
    target += *addend;
  }
  if (!home.allocated() || !home.holds(target)) return std::nullopt;
  return home.executable() ? elf.code_address(target) : target;
}

}  // namespace

std::vector<Pointer> add_object_relocations(const ElfFile& elf, const SymbolTable& symbols,
                                            Image& image) {
  std::vector<Pointer> unwind_pointers;
  for (const ElfSection& table : elf.sections) {
    if (!is_object_relocation_table(table) || table.size == 0) continue;
    const ElfSection& patched = elf.section(table.info);
    if (!patched.allocated() || patched.in_image == kNoIndex) continue;
    const Content content = image.sections[patched.in_image].content;
    // An exception table's pointers to type information are real uses.
    const bool frames = patched.name == ".eh_frame" || patched.name.starts_with(".ARM.exidx");
    for_each_relocation(elf, table, [&](const Relocation& relocation) {
      if (relocation.offset >= patched.size) return;
      const Address at = patched.address + relocation.offset;
      Address serves = at;
      // 64-bit MIPS packs several types into the field, which hides the symbol's index.
      const bool readable = elf.machine != EM_MIPS || elf.encoding.word_size == 4;
      if (relocation.symbol != 0 && readable) {
        const ElfSymbol& symbol = symbols.at(relocation.symbol);
        if (symbol.undefined) {
          if (!frames) image.imports.push_back({at, symbol.name});
        } else if (const auto target = target_of(elf, relocation, symbol, patched, content)) {
          (frames ? unwind_pointers : image.pointers).push_back({at, *target});
          if (frames && elf.section(symbol.section).executable()) serves = *target;
        }
      }
      image.attachments.push_back({table.address + relocation.entry.offset, serves,
                                   static_cast<std::uint32_t>(relocation.entry.size),
                                   table.in_image});
    });
  }
  std::stable_sort(unwind_pointers.begin(), unwind_pointers.end(),
                   [](const Pointer& a, const Pointer& b) { return a.at < b.at; });
  return unwind_pointers;
}

}  // namespace sizediff

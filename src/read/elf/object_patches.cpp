#include "read/elf/object_patches.h"

#include <elf.h>

#include <unordered_map>

#include "read/elf/relocation_table.h"

namespace sizediff {
namespace {

// What a field counts from.
enum class From : std::uint8_t {
  Zero,
  Here,
  // Here, less an addend in which the instruction that uses the field has a part.
  Nearby,
  Slots,
  PageOfSlots
};

enum class To : std::uint8_t { Symbol, Slot, Nothing };

struct Recipe {
  Field field = Field::Unknown;
  From from = From::Zero;
  To to = To::Symbol;
  // How far the program counter is ahead of the field.
  std::uint8_t lead = 0;
};

constexpr Recipe kHint = {.to = To::Nothing};

// A thread's variable is reached through a slot much as any other is.
Recipe x86_recipe(std::uint32_t type, bool in_code) {
  constexpr std::uint32_t kCode4GotPcRelX = 43;
  switch (type) {
    case R_X86_64_64:
      return {Field::DoubleWord};
    case R_X86_64_32:
    case R_X86_64_32S:
      return {Field::Word};
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
      return in_code ? Recipe{Field::Word, From::Here, To::Symbol, 4}
                     : Recipe{Field::Word, From::Nearby};
    case R_X86_64_PC64:
    case R_X86_64_GOTPC64:
      return {Field::DoubleWord, From::Nearby};
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
    case kCode4GotPcRelX:
    case R_X86_64_GOTTPOFF:
    case R_X86_64_TLSGD:
    case R_X86_64_TLSLD:
    case R_X86_64_GOTPC32_TLSDESC:
      return {Field::Word, From::Nearby, To::Slot};
    case R_X86_64_GOTPC32:
      return {Field::Word, From::Nearby};
    case R_X86_64_GOTOFF64:
    case R_X86_64_PLTOFF64:
      return {Field::DoubleWord, From::Slots};
    case R_X86_64_GOT64:
      return {Field::DoubleWord, From::Slots, To::Slot};
    default:
      return {};
  }
}

Recipe aarch64_recipe(std::uint32_t type) {
  switch (type) {
    case R_AARCH64_ABS64:
      return {Field::DoubleWord};
    case R_AARCH64_ABS32:
      return {Field::Word};
    case R_AARCH64_PREL64:
      return {Field::DoubleWord, From::Nearby};
    case R_AARCH64_PREL32:
      return {Field::Word, From::Nearby};
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26:
      return {Field::AArch64Branch26, From::Here};
    case R_AARCH64_CONDBR19:
      return {Field::AArch64Branch19, From::Here};
    case R_AARCH64_TSTBR14:
      return {Field::AArch64Branch14, From::Here};
    case R_AARCH64_LD_PREL_LO19:
      return {Field::AArch64Literal, From::Here};
    case R_AARCH64_GOT_LD_PREL19:
      return {Field::AArch64Literal, From::Here, To::Slot};
    case R_AARCH64_ADR_PREL_LO21:
      return {Field::AArch64Adr, From::Here};
    case R_AARCH64_ADR_PREL_PG_HI21:
    case R_AARCH64_ADR_PREL_PG_HI21_NC:
      return {Field::AArch64Page, From::Here};
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC:
    case R_AARCH64_LDST16_ABS_LO12_NC:
    case R_AARCH64_LDST32_ABS_LO12_NC:
    case R_AARCH64_LDST64_ABS_LO12_NC:
    case R_AARCH64_LDST128_ABS_LO12_NC:
      return {Field::AArch64Low12};
    case R_AARCH64_ADR_GOT_PAGE:
    case R_AARCH64_TLSGD_ADR_PAGE21:
    case R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21:
    case R_AARCH64_TLSDESC_ADR_PAGE21:
      return {Field::AArch64Page, From::Here, To::Slot};
    case R_AARCH64_LD64_GOTPAGE_LO15:
      return {Field::AArch64Low15, From::PageOfSlots, To::Slot};
    case R_AARCH64_LD64_GOT_LO12_NC:
    case R_AARCH64_TLSGD_ADD_LO12_NC:
    case R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC:
    case R_AARCH64_TLSDESC_LD64_LO12:
    case R_AARCH64_TLSDESC_ADD_LO12:
      return {Field::AArch64Low12, From::Zero, To::Slot};
    default:
      return {};
  }
}

// <elf.h> has older names for several: THM_CALL, THM_JUMP11, THM_JUMP8, BASE_PREL and GOT_BREL.
Recipe arm_recipe(std::uint32_t type) {
  switch (type) {
    case R_ARM_V4BX:
      return kHint;
    case R_ARM_ABS32:
    case R_ARM_TARGET1:
      return {Field::Word};
    case R_ARM_REL32:
    case R_ARM_GOTPC:
      return {Field::Word, From::Nearby};
    case R_ARM_GOT_PREL:
    case R_ARM_TLS_GD32:
    case R_ARM_TLS_LDM32:
    case R_ARM_TLS_IE32:
      return {Field::Word, From::Nearby, To::Slot};
    case R_ARM_GOT32:
      return {Field::Word, From::Slots, To::Slot};
    case R_ARM_GOTOFF:
      return {Field::Word, From::Slots};
    case R_ARM_PC24:
    case R_ARM_PLT32:
    case R_ARM_CALL:
    case R_ARM_JUMP24:
      return {Field::ArmBranch, From::Here, To::Symbol, 8};
    case R_ARM_THM_PC22:
    case R_ARM_THM_JUMP24:
      return {Field::ThumbBranch24, From::Here, To::Symbol, 4};
    case R_ARM_THM_JUMP19:
      return {Field::ThumbBranch20, From::Here, To::Symbol, 4};
    case R_ARM_THM_PC11:
      return {Field::ThumbBranch11, From::Here, To::Symbol, 4};
    case R_ARM_THM_PC9:
      return {Field::ThumbBranch8, From::Here, To::Symbol, 4};
    case R_ARM_MOVW_ABS_NC:
      return {Field::ArmLow16};
    case R_ARM_MOVT_ABS:
      return {Field::ArmHigh16};
    case R_ARM_MOVW_PREL_NC:
      return {Field::ArmLow16, From::Nearby};
    case R_ARM_MOVT_PREL:
      return {Field::ArmHigh16, From::Nearby};
    case R_ARM_THM_MOVW_ABS_NC:
      return {Field::ThumbLow16};
    case R_ARM_THM_MOVT_ABS:
      return {Field::ThumbHigh16};
    case R_ARM_THM_MOVW_PREL_NC:
      return {Field::ThumbLow16, From::Nearby};
    case R_ARM_THM_MOVT_PREL:
      return {Field::ThumbHigh16, From::Nearby};
    default:
      return {};
  }
}

Recipe riscv_recipe(std::uint32_t type) {
  switch (type) {
    case R_RISCV_ALIGN:
    case R_RISCV_RELAX:
      return kHint;
    case R_RISCV_ADD8:
      return {Field::Byte};
    case R_RISCV_ADD16:
      return {Field::HalfWord};
    case R_RISCV_32:
    case R_RISCV_ADD32:
      return {Field::Word};
    case R_RISCV_64:
    case R_RISCV_ADD64:
      return {Field::DoubleWord};
    case R_RISCV_32_PCREL:
      return {Field::Word, From::Nearby};
    case R_RISCV_BRANCH:
      return {Field::RiscVBranch, From::Here};
    case R_RISCV_JAL:
      return {Field::RiscVJump, From::Here};
    case R_RISCV_RVC_BRANCH:
      return {Field::RiscVShortBranch, From::Here};
    case R_RISCV_RVC_JUMP:
      return {Field::RiscVShortJump, From::Here};
    case R_RISCV_CALL:
    case R_RISCV_CALL_PLT:
    case R_RISCV_PCREL_HI20:
      return {Field::RiscVUpper, From::Here};
    case R_RISCV_GOT_HI20:
    case R_RISCV_TLS_GOT_HI20:
    case R_RISCV_TLS_GD_HI20:
      return {Field::RiscVUpper, From::Here, To::Slot};
    case R_RISCV_HI20:
      return {Field::RiscVUpper};
    case R_RISCV_LO12_I:
    case R_RISCV_PCREL_LO12_I:
      return {Field::RiscVLowI};
    case R_RISCV_LO12_S:
    case R_RISCV_PCREL_LO12_S:
      return {Field::RiscVLowS};
    default:
      return {};
  }
}

class PatchReader {
 public:
  PatchReader(const ElfFile& elf, const SymbolTable& symbols, Address slots)
      : elf_(elf), symbols_(symbols), slots_(slots) {}

  void add(const Relocation& relocation, const ElfSection& section) {
    const Recipe recipe = recipe_for(relocation.type, section);
    if (relocation.type == 0 || recipe.to == To::Nothing ||
        !fits(relocation.offset, std::max(1U, size_of(recipe.field)), section.bytes.size())) {
      return;
    }
    const Patch patch = patch_for(relocation, recipe, section);
    if (elf_.machine == EM_RISCV) return add_riscv(relocation, patch, section);
    patches_.push_back(patch);
  }

  std::vector<Patch> finish() {
    for (const std::size_t low : lows_) {
      Patch& patch = patches_[low];
      const auto upper = uppers_.find(patch.symbol + patch.offset);
      Patch whole = upper != uppers_.end() ? patches_[upper->second] : Patch{};
      whole.at = patch.at;
      whole.section = patch.section;
      if (upper != uppers_.end()) whole.field = patch.field;
      patch = whole;
    }
    return std::move(patches_);
  }

 private:
  Recipe recipe_for(std::uint32_t type, const ElfSection& section) const {
    if (elf_.machine == EM_X86_64) return x86_recipe(type, section.executable());
    if (elf_.machine == EM_AARCH64) return aarch64_recipe(type);
    return elf_.machine == EM_ARM ? arm_recipe(type) : riscv_recipe(type);
  }

  Patch patch_for(const Relocation& relocation, const Recipe& recipe,
                  const ElfSection& section) const {
    Patch patch = {.at = section.address + relocation.offset,
                   .section = section.in_image,
                   .field = recipe.field,
                   .through_slot = recipe.to == To::Slot};
    if (relocation.symbol != 0) set_symbol(symbols_.at(relocation.symbol), patch);
    const std::uint64_t addend = relocation.addend.value_or(
        read_field(recipe.field, section.bytes.subspan(relocation.offset)));
    if (recipe.from == From::Nearby) {
      patch.origin = patch.at - addend;
      patch.offset_unknown = true;
      return patch;
    }
    patch.offset = static_cast<std::int64_t>(addend + recipe.lead);
    if (recipe.from == From::Here) patch.origin = patch.at + recipe.lead;
    if (recipe.from == From::Slots) patch.origin = slots_;
    if (recipe.from == From::PageOfSlots) patch.origin = slots_ & ~Address{0xfff};
    return patch;
  }

  // Common and absolute symbols have no place in a section, so they count as imports.
  void set_symbol(const ElfSymbol& symbol, Patch& patch) const {
    if (symbol.name == "_GLOBAL_OFFSET_TABLE_") {
      patch.symbol = slots_;
      return;
    }
    if (symbol.section == 0) {
      patch.name = symbol.name;
      return;
    }
    const ElfSection& home = elf_.section(symbol.section);
    if (!home.allocated()) return;
    patch.home = home.in_image;
    patch.symbol = symbol.type == STT_FUNC ? elf_.code_address(symbol.address) : symbol.address;
    patch.by_section = symbol.type == STT_SECTION;
  }

  // A call is two instructions. A difference is two relocations. The low part of a distance names
  // the instruction that has the upper part, which may come later.
  void add_riscv(const Relocation& relocation, Patch patch, const ElfSection& section) {
    const std::uint32_t type = relocation.type;
    if (type >= R_RISCV_SUB8 && type <= R_RISCV_SUB64) {
      if (!patches_.empty() && patches_.back().at == patch.at) {
        patches_.back().origin = patch.symbol + patch.offset;
      }
      return;
    }
    if (type == R_RISCV_PCREL_LO12_I || type == R_RISCV_PCREL_LO12_S) {
      lows_.push_back(patches_.size());
    } else if (patch.field == Field::RiscVUpper) {
      uppers_[patch.at] = patches_.size();
    }
    patches_.push_back(patch);
    if ((type == R_RISCV_CALL || type == R_RISCV_CALL_PLT) &&
        fits(relocation.offset, 8, section.bytes.size())) {
      patch.at += 4;
      patch.field = Field::RiscVLowI;
      patches_.push_back(patch);
    }
  }

  const ElfFile& elf_;
  const SymbolTable& symbols_;
  Address slots_;
  std::vector<Patch> patches_;
  // Into `patches_`.
  std::unordered_map<Address, std::size_t> uppers_;
  std::vector<std::size_t> lows_;
};

}  // namespace

std::vector<Patch> read_patches(const ElfFile& elf, const SymbolTable& symbols, const Image& image,
                                Address slots) {
  PatchReader reader(elf, symbols, slots);
  for (const ElfSection& table : elf.sections) {
    if (!is_object_relocation_table(table) || table.size == 0) continue;
    const ElfSection& patched = elf.section(table.info);
    if (!patched.allocated() || patched.in_image == kNoIndex) continue;
    const Section& section = image.sections[patched.in_image];
    if (section.content == Content::Unwind || section.bytes.size() != patched.size) continue;
    for_each_relocation(elf, table,
                        [&](const Relocation& relocation) { reader.add(relocation, patched); });
  }
  return reader.finish();
}

}  // namespace sizediff

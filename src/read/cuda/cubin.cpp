// A cubin is an ELF file with a section `.text.NAME` for each function, and several more that end
// in that name. Some of its sections share their bytes, which no host's file may, so it is read
// here as claims that can overlap.

#include <elf.h>

#include <algorithm>

#include "read/cuda/cuda_limits.h"
#include "read/cuda/entry_symbols.h"
#include "read/elf/headers.h"
#include "read/input_limits.h"

namespace sizediff {
namespace {

constexpr std::string_view kCodePrefix = ".text.";
// In a symbol's st_other.
constexpr std::uint8_t kIsEntry = 0x10;
// `.nv.merc.rela.nv.constant0.NAME` has no more.
constexpr int kMostDots = 8;

struct Claim {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Index symbol = 0;
  std::uint64_t EntrySymbol::*counts_as = &EntrySymbol::metadata;
};

StringTable strings_in(const ElfFile& elf, std::uint64_t section) {
  if (section >= elf.sections.size()) throw Damage("it lacks a table of names");
  return {elf, elf.sections[section]};
}

ElfFile parse_cubin(Bytes bytes) {
  if (!looks_like_elf(bytes) || bytes.size() < EI_NIDENT) throw Damage("it is no ELF file");
  ElfFile elf = {.bytes = bytes};
  elf.encoding.word_size = bytes[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  ElfHeader header = decode_header(elf);
  const auto sections = [&](std::uint64_t count) {
    elf.section_table = {header.section_table, count * elf.section_header_size()};
    if (count > kMostSections ||
        !fits(header.section_table, elf.section_table.size, bytes.size())) {
      throw Damage("its section headers lie outside it");
    }
    return decode_sections(elf, elf.section_table);
  };
  const ElfSection first = sections(1)[0];
  if (header.section_names == SHN_XINDEX) header.section_names = first.link;
  elf.sections = sections(header.section_count != 0 ? header.section_count : first.size);
  for (ElfSection& section : elf.sections) {
    // Shared memory and the like have a size but no bytes, under several types of section.
    if (section.type == SHT_NULL || section.zero_filled()) continue;
    if (fits(section.offset, section.size, bytes.size())) {
      section.bytes = bytes.subspan(section.offset, section.size);
    }
  }
  StringTable names = strings_in(elf, header.section_names);
  ByteReader table(bytes.subspan(header.section_table), elf.encoding);
  for (std::size_t i = 1; i < elf.sections.size(); ++i) {
    elf.sections[i].name = names.at(table.seek(i * elf.section_header_size()).u32());
  }
  return elf;
}

// In an object that is yet to be linked, these have a type of NVIDIA's in place of NOBITS.
bool is_never_stored(const ElfSection& section) {
  return section.name.find(".shared") != std::string_view::npos ||
         section.name.find(".nv.local") != std::string_view::npos ||
         section.name.ends_with(".nv.global");
}

class CubinReader {
 public:
  explicit CubinReader(Bytes bytes) : elf_(parse_cubin(bytes)), owners_(elf_.sections.size()) {}

  std::vector<EntrySymbol> read() && {
    for (const ElfSection& section : elf_.sections) {
      if (section.name.starts_with(kCodePrefix) && section.name != kCodePrefix) {
        symbols_.add(section.name.substr(kCodePrefix.size()));
      }
    }
    function_count_ = static_cast<Index>(symbols_.all.size());
    claim_sections();
    // The second is a copy for the same code in another form, which later architectures have.
    for (const ElfSection* table :
         {elf_.section_of_type(SHT_SYMTAB), elf_.section_named(".nv.merc.symtab")}) {
      if (table != nullptr) claim_symbols(*table);
    }
    for (const ElfSection& section : elf_.sections) {
      if (section.type == SHT_STRTAB) claim_names(section);
      if (section.name.ends_with(".debug_frame") || section.name.ends_with(".nv.info")) {
        claim_records(section);
      }
    }
    add_up();
    return std::move(symbols_.all);
  }

 private:
  void claim(const Claim& claim) {
    if (claim.symbol == kNoIndex || claim.size == 0) return;
    if (claims_.size() == kMostEntryClaims) throw Damage("it is over the limit on symbols");
    claims_.push_back(claim);
  }

  // For NAME, `.nv.info.NAME`, and `$NAME$helper` for a function that was copied into a kernel.
  Index symbol_named_in(std::string_view name) const {
    if (name.starts_with('$')) return symbols_.find(name.substr(1, name.find('$', 1) - 1));
    if (!name.starts_with('.')) return symbols_.find(name);
    std::size_t dot = 0;
    for (int dots = 0; dots < kMostDots && (dot = name.find('.', dot + 1)) != name.npos; ++dots) {
      const Index symbol = symbols_.find(name.substr(dot + 1));
      if (symbol < function_count_) return symbol;
    }
    return kNoIndex;
  }

  // A function's own sections, with their headers and the padding before them.
  void claim_sections() {
    std::uint64_t previous_end = 0;
    for (std::size_t i = 0; i < elf_.sections.size(); ++i) {
      const ElfSection& section = elf_.sections[i];
      const Index symbol = owners_[i] = symbol_named_in(section.name);
      claim({elf_.section_table.offset + i * elf_.section_header_size(), elf_.section_header_size(),
             symbol});
      if (section.bytes.empty() || is_never_stored(section)) continue;
      if (section.offset - previous_end < section.alignment && section.offset > previous_end) {
        claim({previous_end, section.offset - previous_end, symbol});
      }
      previous_end = section.offset + section.size;
      claim({section.offset, section.size, symbol,
             section.executable()  ? &EntrySymbol::code
             : section.allocated() ? &EntrySymbol::data
                                   : &EntrySymbol::metadata});
    }
  }

  void claim_symbols(const ElfSection& table) {
    StringTable names = strings_in(elf_, table.link);
    const bool wide = elf_.encoding.word_size == 8;
    const std::uint64_t step = elf_.symbol_size();
    ByteReader reader = elf_.reader(table);
    for (std::uint64_t at = 0; at + step <= table.bytes.size(); at += step) {
      const std::uint32_t name = reader.seek(at).u32();
      const std::uint8_t type = ELF64_ST_TYPE(reader.seek(at + (wide ? 4 : 12)).u8());
      const std::uint8_t other = reader.u8();
      const std::uint16_t index = reader.u16();
      const std::uint64_t value = reader.seek(at + (wide ? 8 : 4)).word();
      const std::uint64_t size = reader.word();
      if (index == SHN_UNDEF || index >= SHN_LORESERVE || index >= owners_.size()) continue;
      const ElfSection& home = elf_.sections[index];
      Index symbol = owners_[index];
      if (symbol != kNoIndex) {
        symbols_.all[symbol].is_kernel |= type == STT_FUNC && (other & kIsEntry) != 0;
      } else if (type != STT_SECTION && home.allocated() && !is_never_stored(home) && size > 0 &&
                 name != 0 && fits(value, size, home.bytes.size())) {
        symbol = symbols_.add(names.at(name));
        claim({home.offset + value, size, symbol, &EntrySymbol::data});
      }
      claim({table.offset + at, step, symbol});
    }
  }

  void claim_names(const ElfSection& table) {
    const std::string_view text = as_text(table.bytes);
    // Tables that share their bytes could make a small file take long.
    names_read_ += text.size();
    if (names_read_ > elf_.bytes.size()) return;
    for (std::size_t at = 0, end = 0; (end = text.find('\0', at)) != text.npos; at = end + 1) {
      if (end > at)
        claim({table.offset + at, end + 1 - at, symbol_named_in(text.substr(at, end - at))});
    }
  }

  // A table that has a record of much the same size for each function.
  void claim_records(const ElfSection& table) {
    const std::uint64_t size = function_count_ == 0 ? 0 : table.bytes.size() / function_count_;
    for (Index i = 0; size > 0 && i < function_count_; ++i)
      claim({table.offset + i * size, size, i});
  }

  void add_up() {
    std::ranges::stable_sort(claims_, {}, &Claim::offset);
    std::uint64_t at = 0;
    for (const Claim& claim : claims_) {
      const std::uint64_t end = claim.offset + claim.size;
      if (end <= at) continue;
      symbols_.all[claim.symbol].*claim.counts_as += end - std::max(at, claim.offset);
      at = end;
    }
  }

  const ElfFile elf_;
  // For each section, its function or kNoIndex.
  std::vector<Index> owners_;
  // The functions come first.
  EntrySymbols symbols_;
  Index function_count_ = 0;
  std::vector<Claim> claims_;
  std::uint64_t names_read_ = 0;
};

}  // namespace

std::vector<EntrySymbol> read_cubin(Bytes cubin) { return CubinReader(cubin).read(); }

}  // namespace sizediff

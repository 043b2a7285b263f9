#include "read/elf/stripped_layout.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "read/elf/relocation_table.h"
#include "read/elf/segments.h"
#include "read/input_limits.h"

namespace sizediff {
namespace {

constexpr std::uint32_t kRiscVAttributesSegment = PT_LOPROC + 3;

bool is_debug_section(const ElfSection& section) {
  constexpr std::array<std::string_view, 7> kPrefixes = {
      ".debug", ".zdebug",   ".gnu.debuglto_.debug_", ".gnu.linkonce.wi.", ".line",
      ".stab",  ".gdb_index"};
  return !section.allocated() &&
         std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](std::string_view prefix) { return section.name.starts_with(prefix); });
}

bool is_removed(const ElfFile& elf, Index index, const ElfSection* symbols) {
  const ElfSection& section = elf.sections[index];
  if (section.allocated()) return false;
  switch (section.type) {
    case SHT_SYMTAB:
    case SHT_SYMTAB_SHNDX:
    case SHT_GROUP:
      return true;
    case SHT_REL:
    case SHT_RELA:
    case kCrel:
      return &elf.section(section.link) == symbols;
    default:
      return is_debug_section(section) || (symbols != nullptr && symbols->link == index);
  }
}

// Of a table in which a name that ends another shares its bytes.
std::uint64_t size_of_names(std::vector<std::string_view> names) {
  std::sort(names.begin(), names.end(), [](std::string_view a, std::string_view b) {
    return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend());
  });
  std::uint64_t size = 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i + 1 == names.size() || !names[i + 1].ends_with(names[i])) size += names[i].size() + 1;
  }
  return size;
}

// strip adds the segment that its own linker would have made for these sections.
std::size_t count_added_segments(const ElfFile& elf) {
  const auto lacks = [&](std::string_view section, std::uint32_t segment) {
    return elf.section_named(section) != nullptr && elf.segment_of_type(segment) == nullptr;
  };
  const bool adds =
      (elf.machine == EM_ARM && lacks(".ARM.exidx", PT_ARM_EXIDX)) ||
      (elf.machine == EM_RISCV && lacks(".riscv.attributes", kRiscVAttributesSegment));
  return adds ? 1 : 0;
}

// The least padding after `offset` that makes it equal to `address` modulo `alignment`.
std::uint64_t padding_to_match(Address address, std::uint64_t offset, std::uint64_t alignment) {
  return alignment == 0 ? 0 : (address - offset) % alignment;
}

// Follows the end of the stripped file as its parts are written.
class Writer {
 public:
  Writer(const ElfFile& elf, const std::vector<bool>& kept, std::uint64_t headers)
      : elf_(elf), waiting_(kept), end_(headers) {}

  std::uint64_t end() const { return end_; }

  void write_segments() {
    std::vector<const ElfSegment*> loads;
    for (const ElfSegment& segment : elf_.segments) {
      if (segment.type == PT_LOAD) loads.push_back(&segment);
    }
    const bool stored_apart = has_load_addresses(elf_);
    const auto rank = [&](const ElfSegment* segment) {
      return std::pair(!holds_elf_header(*segment),
                       stored_apart ? segment->load_address : segment->address);
    };
    std::stable_sort(loads.begin(), loads.end(),
                     [&](const ElfSegment* a, const ElfSegment* b) { return rank(a) < rank(b); });
    for (const ElfSegment* segment : loads) write_segment(*segment, stored_apart);
  }

  void write_other_sections() {
    for (std::size_t index = 0; index < waiting_.size(); ++index) {
      const ElfSection& section = elf_.sections[index];
      if (!waiting_[index] || (section.zero_filled() && !elf_.is_object())) continue;
      const std::uint64_t alignment = section.alignment & -section.alignment;
      const bool loaded = section.allocated() && !elf_.is_object();
      skip(padding_to_match(loaded ? section.address : 0, end_, alignment));
      end_ += section.bytes.size();
    }
  }

 private:
  bool holds_elf_header(const ElfSegment& segment) const {
    return segment.offset == 0 && segment.file_size >= elf_.header_size();
  }

  std::uint64_t headers_in(const ElfSegment& segment) const {
    const FileRange table = elf_.segment_table;
    return (holds_elf_header(segment) ? elf_.header_size() : 0) +
           (fits(table.offset - segment.offset, table.size, segment.file_size) ? table.size : 0);
  }

  // Takes the segment's sections off the waiting list, in the order in which they are stored.
  std::vector<const ElfSection*> take_sections(const ElfSegment& segment) {
    std::vector<const ElfSection*> sections;
    for (std::size_t index = 0; index < waiting_.size(); ++index) {
      if (!waiting_[index] || !lies_in(elf_.sections[index], segment)) continue;
      waiting_[index] = false;
      sections.push_back(&elf_.sections[index]);
    }
    const auto rank = [&](const ElfSection* section) {
      return std::tuple(offset_within(*section, segment), section->bytes.size(), section);
    };
    std::sort(sections.begin(), sections.end(),
              [&](const ElfSection* a, const ElfSection* b) { return rank(a) < rank(b); });
    return sections;
  }

  void write_segment(const ElfSegment& segment, bool stored_apart) {
    const std::vector<const ElfSection*> sections = take_sections(segment);
    if (std::all_of(sections.begin(), sections.end(),
                    [](const ElfSection* section) { return section->zero_filled(); })) {
      return;
    }
    // Without load addresses, the segment is taken to start at its first section.
    std::uint64_t written =
        stored_apart ? headers_in(segment) : offset_within(*sections.front(), segment);
    skip(padding_to_match(segment.address + written, end_, segment.alignment));
    for (const ElfSection* section : sections) {
      if (section->zero_filled()) continue;
      const std::uint64_t start = std::max(written, offset_within(*section, segment));
      skip(start - written);
      end_ += section->size;
      written = start + section->size;
    }
  }

  void skip(std::uint64_t padding) {
    if (!fits(end_, padding, kLargestZeroFill)) throw Damage("it asks for absurd alignment");
    end_ += padding;
  }

  const ElfFile& elf_;
  std::vector<bool> waiting_;
  std::uint64_t end_;
};

}  // namespace

std::optional<StrippedLayout> stripped_layout(const ElfFile& elf) {
  const ElfSection* symbols = elf.section_of_type(SHT_SYMTAB);
  if (symbols == nullptr &&
      std::none_of(elf.sections.begin(), elf.sections.end(), is_debug_section)) {
    return std::nullopt;
  }
  StrippedLayout layout{std::vector<bool>(elf.sections.size())};
  std::vector<std::string_view> names = {".shstrtab"};
  std::uint64_t contents = 0;
  for (Index index = 1; index < elf.sections.size(); ++index) {
    const ElfSection& section = elf.sections[index];
    if (section.type == SHT_NULL || index == elf.section_names || is_removed(elf, index, symbols)) {
      continue;
    }
    layout.kept[index] = true;
    names.push_back(section.name);
    contents += section.bytes.size();
  }
  if (!elf.is_object()) {
    layout.program_headers =
        (elf.segments.size() + count_added_segments(elf)) * elf.segment_header_size();
  }
  layout.section_headers = (names.size() + 1) * elf.section_header_size();
  layout.section_names = size_of_names(std::move(names));

  const std::uint64_t headers = elf.header_size() + layout.program_headers;
  Writer writer(elf, layout.kept, headers);
  if (!elf.is_object()) writer.write_segments();
  writer.write_other_sections();
  layout.padding = align_up(writer.end() + layout.section_names, elf.encoding.word_size) -
                   (headers + contents + layout.section_names);
  return layout;
}

}  // namespace sizediff

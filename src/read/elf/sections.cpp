#include "read/elf/sections.h"

#include <elf.h>

#include <algorithm>
#include <map>

#include "read/elf/packed_data.h"
#include "read/elf/relocation_table.h"
#include "read/elf/segments.h"
#include "read/elf/stripped_layout.h"
#include "read/map/section_names.h"
#include "read/pseudo_sections.h"

namespace sizediff {
namespace {

// `.text` is of the family ".text", and so is `.text.main`.
bool is_of_family(std::string_view name, std::initializer_list<std::string_view> families) {
  return std::any_of(families.begin(), families.end(), [&](std::string_view family) {
    return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
  });
}

bool is_unwind_table(const ElfFile& elf, const ElfSection& section) {
  return (elf.machine == EM_ARM && section.type == SHT_ARM_EXIDX) ||
         is_of_family(section.name,
                      {".eh_frame", ".eh_frame_hdr", ".gcc_except_table", ".ARM.extab", ".sframe"});
}

Purpose purpose_of(const ElfSection& section) {
  if (section.type == SHT_INIT_ARRAY || section.type == SHT_FINI_ARRAY ||
      section.type == SHT_PREINIT_ARRAY) {
    return Purpose::Initializers;
  }
  if (section.type == SHT_DYNSYM) return Purpose::DynamicSymbols;
  if (section.type == SHT_DYNAMIC) return Purpose::DynamicLinking;
  const Purpose named = purpose_by_name(section.name);
  const bool misnamed = named == Purpose::Stubs
                            ? !section.executable()
                            : lists_entry_points(named) && section.zero_filled();
  return misnamed ? Purpose::Custom : named;
}

Content content_of(const ElfFile& elf, const ElfSection& section) {
  if (is_relocation_table(section)) return Content::Relocation;
  if (!section.allocated()) return Content::Metadata;
  if (section.zero_filled()) return Content::Zero;
  if (is_unwind_table(elf, section)) return Content::Unwind;
  if (section.executable()) return Content::Code;
  if (purpose_of(section) == Purpose::Initializers) return Content::Data;
  if (section.type != SHT_PROGBITS || section.name == ".interp") return Content::Metadata;
  // lld keeps the flag on an output section that holds other data too.
  return elf.is_object() && (section.flags & SHF_STRINGS) != 0 ? Content::String : Content::Data;
}

// A (COPY) section is not allocated, but has an address and holds nothing. lld drops the address.
bool is_reservation(const ElfFile& elf, const ElfSection& section) {
  if (elf.is_object() || section.allocated()) return false;
  if (section.type != SHT_PROGBITS && !section.zero_filled()) return false;
  return names_stack_or_heap(section.name) ||
         (section.address != 0 &&
          as_text(section.bytes).find_first_not_of('\0') == std::string_view::npos);
}

Section describe(const ElfFile& elf, const ElfSection& section) {
  const bool reservation = is_reservation(elf, section);
  const bool stored = section.allocated() && !section.zero_filled();
  const bool placed = section.allocated() || reservation;
  return {.name = std::string(section.name),
          .address = placed ? section.address : 0,
          .size = section.size,
          .bytes = reservation ? Bytes() : section.bytes,
          .content = reservation ? Content::Zero : content_of(elf, section),
          .measures = MeasureSet{}
                          .with(Measure::Load, stored)
                          .with(Measure::Ram, placed && (section.writable() || !stored)),
          .writable = section.writable(),
          .purpose = purpose_of(section),
          .load_address = placed ? load_address(elf, section) : 0,
          .reservation = reservation};
}

// Of sections that overlap, one with bytes is mapped before one without, and then the first.
void mark_mapped(const ElfFile& elf, Image& image) {
  std::map<Address, Address> starts_by_end;
  for (const bool zero_filled : {false, true}) {
    for (const ElfSection& section : elf.sections) {
      if (section.in_image == kNoIndex || !section.allocated()) continue;
      if (section.zero_filled() != zero_filled) continue;
      if (zero_filled && section.thread_local_storage() && !elf.is_object()) continue;
      const Address end = section.address + section.size;
      const auto next = starts_by_end.upper_bound(section.address);
      if (next != starts_by_end.end() && next->second < end) continue;
      starts_by_end.emplace_hint(next, end, section.address);
      image.sections[section.in_image].mapped = true;
    }
  }
}

void add_rest_of_file(const ElfFile& elf, MeasureSet measures, Image& image) {
  std::uint64_t covered = elf.header_size() + elf.segment_table.size + elf.section_table.size;
  std::uint64_t end =
      std::max({elf.header_size(), elf.segment_table.end(), elf.section_table.end()});
  for (const ElfSection& section : elf.sections) {
    covered += section.bytes.size();
    if (!section.bytes.empty()) end = std::max(end, section.offset + section.size);
  }
  add_pseudo_section(image, kElfHeader, elf.header_size(), measures);
  add_pseudo_section(image, kProgramHeaders, elf.segment_table.size, measures);
  add_pseudo_section(image, kSectionHeaders, elf.section_table.size, measures);
  add_pseudo_section(image, kPaddingLabel, end - covered, measures);
  add_pseudo_section(image, kAppendedData, elf.bytes.size() - end, measures);
}

// Under the names that they have in the stripped copy, so that the two compare as equal.
void add_rest_of_stripped_file(const ElfFile& elf, const StrippedLayout& layout, Image& image) {
  const MeasureSet stripped = MeasureSet{}.with(Measure::Stripped);
  add_pseudo_section(image, ".shstrtab", layout.section_names, stripped);
  add_pseudo_section(image, kElfHeader, elf.header_size(), stripped);
  add_pseudo_section(image, kProgramHeaders, layout.program_headers, stripped);
  add_pseudo_section(image, kSectionHeaders, layout.section_headers, stripped);
  add_pseudo_section(image, kPaddingLabel, layout.padding, stripped);
}

}  // namespace

void add_pseudo_section(Image& image, std::string_view name, std::uint64_t size,
                        MeasureSet measures) {
  if (size == 0 || measures == MeasureSet{}) return;
  image.sections.push_back({.name = std::string(name),
                            .size = size,
                            .content = name == kPaddingLabel ? Content::Padding : Content::Metadata,
                            .measures = measures,
                            .purpose = purpose_by_name(name)});
}

void add_sections(ElfFile& elf, MeasureSet measures, Image& image) {
  const bool counts_stripped = measures.has(Measure::Stripped);
  const auto layout = counts_stripped ? stripped_layout(elf) : std::nullopt;
  for (std::size_t index = 0; index < elf.sections.size(); ++index) {
    ElfSection& section = elf.sections[index];
    if (section.size == 0) continue;
    section.in_image = image.sections.size();
    Section& added = image.sections.emplace_back(describe(elf, section));
    if (section.zero_filled()) continue;
    added.measures = added.measures.with(Measure::File, measures.has(Measure::File))
                         .with(Measure::Stripped, layout ? layout->kept[index] : counts_stripped);
  }
  mark_mapped(elf, image);
  add_rest_of_file(elf,
                   MeasureSet{}
                       .with(Measure::File, measures.has(Measure::File))
                       .with(Measure::Stripped, counts_stripped && !layout),
                   image);
  if (layout) add_rest_of_stripped_file(elf, *layout, image);
  split_packed_data(elf, image);
}

void add_segments_as_sections(ElfFile& elf, MeasureSet measures, Image& image) {
  Image whole;
  add_sections(elf, measures, whole);
  std::uint64_t rest = 0;
  for (const Section& it : whole.sections) rest += it.measures.has(Measure::Stripped) ? it.size : 0;

  elf = by_segments(std::move(elf));
  add_sections(elf, measures.with(Measure::Stripped, false), image);
  for (Section& section : image.sections) {
    if (!section.measures.has(Measure::Load) || section.size > rest) continue;
    section.measures = section.measures.with(Measure::Stripped);
    rest -= section.size;
  }
  const MeasureSet stripped = MeasureSet{}.with(Measure::Stripped);
  for (const Section& section : whole.sections) {
    if (!section.measures.has(Measure::Stripped) || section.measures.has(Measure::Load) ||
        section.content == Content::Padding) {
      continue;
    }
    const std::uint64_t size = std::min(section.size, rest);
    add_pseudo_section(image, section.name, size, stripped);
    rest -= size;
  }
  add_pseudo_section(image, kPaddingLabel, rest, stripped);
}

AddressSpace::AddressSpace(const ElfFile& elf, const Image& image) : encoding_(elf.encoding) {
  for (const ElfSection& section : elf.sections) {
    if (section.in_image != kNoIndex && image.sections[section.in_image].mapped) {
      sections_.push_back(&section);
    }
  }
  std::sort(sections_.begin(), sections_.end(),
            [](const ElfSection* a, const ElfSection* b) { return a->address < b->address; });
}

const ElfSection* AddressSpace::section_at(Address address) const {
  const auto after = std::upper_bound(
      sections_.begin(), sections_.end(), address,
      [](Address wanted, const ElfSection* section) { return wanted < section->address; });
  return after != sections_.begin() && after[-1]->holds(address) ? after[-1] : nullptr;
}

bool AddressSpace::is_code(Address address) const {
  const ElfSection* section = section_at(address);
  return section != nullptr && section->executable();
}

std::optional<std::uint64_t> AddressSpace::word_at(Address address) const {
  const ElfSection* section = section_at(address);
  if (section == nullptr) return std::nullopt;
  const std::uint64_t offset = address - section->address;
  if (!fits(offset, encoding_.word_size, section->bytes.size())) return std::nullopt;
  return ByteReader(section->bytes, encoding_).seek(offset).word();
}

}  // namespace sizediff

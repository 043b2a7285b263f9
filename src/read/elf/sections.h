// An ELF file's sections, and the ranges between them, as sections of an Image.
#pragma once

#include <vector>

#include "read/elf/elf_file.h"
#include "read/image.h"

namespace sizediff {

// Covers each of `measures` exactly once, and sets ElfSection::in_image. Empty sections are left
// out. Throws Damage.
void add_sections(ElfFile& elf, MeasureSet measures, Image& image);

// As add_sections, after making `elf` what by_segments gives. The file's sizes on disk stay.
void add_segments_as_sections(ElfFile& elf, MeasureSet measures, Image& image);

// A range with a name of read/pseudo_sections.h, unless it is empty or no measure counts it.
void add_pseudo_section(Image& image, std::string_view name, std::uint64_t size,
                        MeasureSet measures);

// Finds the mapped section at an address.
class AddressSpace {
 public:
  // After add_sections. The file must outlive it.
  AddressSpace(const ElfFile& elf, const Image& image);

  // Null where there is none.
  const ElfSection* section_at(Address address) const;
  bool is_code(Address address) const;
  // The word that the file holds there, if it holds one.
  std::optional<std::uint64_t> word_at(Address address) const;

 private:
  Encoding encoding_;
  std::vector<const ElfSection*> sections_;
};

}  // namespace sizediff

#include "read/elf/vector_table.h"

#include <algorithm>

namespace sizediff {
namespace {

// Cortex-M has 16 system entries and at most 496 interrupts.
constexpr std::uint64_t kLargestTable = 512 * 4;

// A Cortex-M table starts with the initial stack pointer. Then come Thumb addresses, the reset
// handler's first, and zeros for what is unused. Returns 0 if the section starts otherwise.
std::uint64_t cortex_m_table_size(const ElfSection& section, const AddressSpace& space) {
  const auto word = [&](std::uint64_t offset) {
    return offset < section.size ? space.word_at(section.address + offset) : std::nullopt;
  };
  const auto is_handler = [&](std::uint64_t offset) {
    return word(offset).value_or(0) % 2 == 1 && space.is_code(*word(offset));
  };
  if (word(0).value_or(1) % 4 != 0 || !is_handler(4)) return 0;
  std::uint64_t size = 8;
  while (size < kLargestTable && (is_handler(size) || word(size) == 0U)) size += 4;
  return size;
}

void mark_leading_table(const ElfSection& section, std::uint64_t size, const AddressSpace& space,
                        Image& image) {
  for (const Symbol& symbol : image.symbols) {
    if (symbol.section != section.in_image || symbol.address != section.address) continue;
    if (symbol.size > 0) size = std::min(size, symbol.size);
  }
  image.leading_vectors = {section.address, size};
  for (Address at = section.address + 4; at < section.address + size; at += 4) {
    if (const Address handler = space.word_at(at).value_or(0)) {
      image.pointers.push_back({at, handler - 1});
    }
  }
  if (section.executable()) {
    image.mode_changes.push_back({section.address, CodeMode::Data});
    // Before the others, so that a mapping symbol at that address overrides it.
    image.mode_changes.insert(image.mode_changes.begin(),
                              {section.address + size, CodeMode::Thumb});
  }
}

}  // namespace

void mark_vector_table(const ElfFile& elf, const AddressSpace& space, Image& image) {
  const ElfSection* lowest = nullptr;
  for (const ElfSection& section : elf.sections) {
    if (section.bytes.empty() || !image.sections[section.in_image].mapped) continue;
    if (image.sections[section.in_image].purpose == Purpose::Vectors) return;
    if (!image.target.m_profile || section.writable()) continue;
    if (lowest != nullptr && lowest->address < section.address) continue;
    if (cortex_m_table_size(section, space) > 0) lowest = &section;
  }
  if (lowest == nullptr) return;
  const std::uint64_t size = cortex_m_table_size(*lowest, space);
  if (size == lowest->size) {
    image.sections[lowest->in_image].purpose = Purpose::Vectors;
  } else {
    mark_leading_table(*lowest, size, space, image);
  }
}

}  // namespace sizediff

#include "read/elf/segments.h"

#include <elf.h>

#include <algorithm>

namespace sizediff {
namespace {

// .tbss takes room in each thread's block, and none in the segment that it lies in.
bool takes_no_room(const ElfSection& section) {
  return section.zero_filled() && section.thread_local_storage();
}

}  // namespace

bool lies_in(const ElfSection& section, const ElfSegment& segment) {
  const std::uint64_t size = takes_no_room(section) && segment.type != PT_TLS ? 0 : section.size;
  return section.allocated() &&
         (section.zero_filled() ||
          fits(section.offset - segment.offset, size, segment.file_size)) &&
         fits(section.address - segment.address, size, segment.memory_size);
}

bool has_load_addresses(const ElfFile& elf) {
  return std::any_of(elf.segments.begin(), elf.segments.end(),
                     [](const ElfSegment& segment) { return segment.load_address != 0; });
}

std::uint64_t offset_within(const ElfSection& section, const ElfSegment& segment) {
  return section.zero_filled() ? section.address - segment.address
                               : section.offset - segment.offset;
}

Address load_address(const ElfFile& elf, const ElfSection& section) {
  if (!has_load_addresses(elf)) return section.address;
  for (const ElfSegment& segment : elf.segments) {
    // armlink's segments hold the bytes of sections whose addresses lie elsewhere.
    const bool holds_bytes = section.allocated() && !section.bytes.empty() &&
                             fits(section.offset - segment.offset, section.size, segment.file_size);
    if (segment.type == PT_LOAD && (holds_bytes || lies_in(section, segment))) {
      return segment.load_address + offset_within(section, segment);
    }
  }
  return section.address;
}

}  // namespace sizediff

// The entries of .dynamic.
#pragma once

#include <vector>

#include "read/byte_reader.h"

namespace sizediff {

struct DynamicEntry {
  std::uint64_t tag = 0;
  std::uint64_t value = 0;
};

inline std::vector<DynamicEntry> read_dynamic_table(Bytes bytes, Encoding encoding) {
  std::vector<DynamicEntry> entries;
  for (ByteReader reader(bytes, encoding); reader.remaining() >= 2U * encoding.word_size;) {
    const DynamicEntry entry{reader.word(), reader.word()};
    if (entry.tag == 0) break;
    entries.push_back(entry);
  }
  return entries;
}

// 0 where the tag is absent.
inline std::uint64_t value_of(const std::vector<DynamicEntry>& entries, std::uint64_t tag) {
  for (const DynamicEntry& entry : entries) {
    if (entry.tag == tag) return entry.value;
  }
  return 0;
}

}  // namespace sizediff

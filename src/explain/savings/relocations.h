// The relocations that a build's loader applies.
#pragma once

#include "ledger/ledger.h"

namespace sizediff {

std::int64_t relocation_bytes(const Ledger& ledger);

// The size of one in a plain table, and of the pointer that it sets.
struct RelocationSize {
  std::uint32_t entry = 0;
  std::uint32_t pointer = 0;
};
RelocationSize relocation_size(const Ledger& ledger);

}  // namespace sizediff

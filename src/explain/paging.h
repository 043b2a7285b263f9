// Segments start on pages, so a file grows in steps that its contents do not.
#pragma once

#include <cstdint>
#include <optional>

#include "ledger/ledger.h"

namespace sizediff {

struct Paging {
  // The alignment of the segments; above zero.
  std::int64_t page_size = 0;
  // The bytes between the sections of the stripped file.
  std::int64_t gaps = 0;

  // Firmware and files linked with -n align their segments to a few bytes only.
  bool has_pages() const { return page_size >= 1024; }
};

// Nothing for a build without segments, or whose stripped size is not known.
std::optional<Paging> paging_of(const Ledger& ledger);

// How many pages a change in size is; 0 unless it is exactly so many, of one size in both builds.
std::int64_t whole_pages(std::int64_t delta, const Paging& before, const Paging& after);

}  // namespace sizediff

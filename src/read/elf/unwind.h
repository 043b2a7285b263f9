// Unwind tables: .eh_frame and its index, Arm's .ARM.exidx, and the exception tables that they
// point to. They survive stripping, so they also tell where a stripped file's functions are.
#pragma once

#include <span>

#include "read/elf/sections.h"

namespace sizediff {

// Adds each entry as an attachment of its function, and the code that it covers as an unwound
// range, and what it refers to. In an object the entries' addresses are blank, and come from
// `relocated`, which is sorted. A damaged table is read as far as it goes, with a warning.
void add_unwind_tables(const ElfFile& elf, const AddressSpace& space,
                       std::span<const Pointer> relocated, Image& image);

}  // namespace sizediff

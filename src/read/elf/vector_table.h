// The table of interrupt handlers, through which the processor itself reaches firmware.
#pragma once

#include "read/elf/sections.h"

namespace sizediff {

// A table with a section of its own gives that its purpose. One that opens a larger section gets
// pointers, and becomes Image::leading_vectors. Call it once the image has all its symbols.
void mark_vector_table(const ElfFile& elf, const AddressSpace& space, Image& image);

}  // namespace sizediff

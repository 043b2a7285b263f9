// The jump tables that Thumb code keeps among its instructions.
#pragma once

#include <span>

#include "code/isa/instruction.h"
#include "code/memory/extent.h"
#include "code/memory/memory.h"

namespace sizediff {

// Thumb-1 has no table branch, so GCC calls a routine of libgcc that jumps through the table after
// the call. If the call at `address` is one of those, turns it into that jump.
void rewrite_case_call(Instruction& call, Address address, const Memory& memory);

// How many bytes from `next` on are the table of the jump that ends `code`. For files that have
// lost their mapping symbols.
unsigned inline_table_size(std::span<const Instruction> code, Address next, const Extent& part,
                           const Memory& memory);

}  // namespace sizediff

// The places in code and data where a linker puts an address, or a part of one. They belong to
// processors: each file format only has its own numbers for them.
#pragma once

#include <cstdint>
#include <span>

#include "base/vocabulary.h"

namespace sizediff {

// All are little-endian.
enum class Field : std::uint8_t {
  // One that is left as it is.
  Unknown,
  Byte,
  HalfWord,
  Word,
  DoubleWord,
  AArch64Branch26,
  AArch64Branch19,
  AArch64Branch14,
  AArch64Literal,
  AArch64Adr,
  AArch64Page,
  // Of an add, a load or a store; the instruction tells which.
  AArch64Low12,
  // The offset of a load from the page where a table of addresses starts.
  AArch64Low15,
  ArmBranch,
  ArmLow16,
  ArmHigh16,
  ThumbBranch24,
  ThumbBranch20,
  ThumbBranch11,
  ThumbBranch8,
  ThumbLow16,
  ThumbHigh16,
  RiscVUpper,
  RiscVLowI,
  RiscVLowS,
  RiscVBranch,
  RiscVJump,
  RiscVShortBranch,
  RiscVShortJump
};

// Of the instruction or the datum that holds it, in bytes.
unsigned size_of(Field field);
// Bit N is set if byte N of those has a bit of the field.
std::uint8_t bytes_of(Field field);

bool is_branch(Field field);
// It starts an address that a later instruction completes.
bool is_first_part(Field field);
// Whether it can lead this far, and to such an address. Parts of an address always can.
bool reaches(Field field, std::int64_t distance);

// The number that a field holds, as an addend. `place` has size_of(field) bytes or more.
std::int64_t read_field(Field field, Bytes place);
// Makes it lead to `destination`, counting from `origin`.
void write_field(Field field, std::span<std::uint8_t> place, Address destination, Address origin);

}  // namespace sizediff

#include "read/link/fields.h"

#include <algorithm>
#include <array>

#include "read/byte_reader.h"

namespace sizediff {
namespace {

// `width` bits of a number, from bit `from` on, lie at bit `to` of the instruction.
struct Slice {
  std::uint8_t from = 0;
  std::uint8_t width = 0;
  std::uint8_t to = 0;

  std::uint64_t ones() const { return width == 64 ? ~0ULL : (1ULL << width) - 1; }
};

struct Shape {
  std::uint8_t size = 0;
  bool branches = false;
  std::uint8_t count = 0;
  // The number's lowest bits first.
  std::array<Slice, 8> all{};

  std::span<const Slice> slices() const { return {all.data(), count}; }
  unsigned number_bits() const { return all[count - 1].from + all[count - 1].width; }
};

constexpr Shape shape(std::uint8_t size, std::initializer_list<Slice> slices) {
  Shape made = {size, false, static_cast<std::uint8_t>(slices.size())};
  std::copy(slices.begin(), slices.end(), made.all.begin());
  return made;
}

constexpr Shape branch(std::uint8_t size, std::initializer_list<Slice> slices) {
  Shape made = shape(size, slices);
  made.branches = true;
  return made;
}

// In the order of Field. A 32-bit Thumb instruction has its first halfword in the low bits.
constexpr std::array kShapes = {
    Shape{},
    shape(1, {{0, 8, 0}}),
    shape(2, {{0, 16, 0}}),
    shape(4, {{0, 32, 0}}),
    shape(8, {{0, 64, 0}}),
    // AArch64
    branch(4, {{2, 26, 0}}),
    branch(4, {{2, 19, 5}}),
    branch(4, {{2, 14, 5}}),
    shape(4, {{2, 19, 5}}),
    shape(4, {{0, 2, 29}, {2, 19, 5}}),
    shape(4, {{12, 2, 29}, {14, 19, 5}}),
    shape(4, {{0, 12, 10}}),
    shape(4, {{3, 12, 10}}),
    // Arm
    branch(4, {{2, 24, 0}}),
    shape(4, {{0, 12, 0}, {12, 4, 16}}),
    shape(4, {{0, 12, 0}, {12, 4, 16}}),
    // Thumb
    branch(4, {{1, 11, 16}, {12, 10, 0}, {22, 1, 27}, {23, 1, 29}, {24, 1, 10}}),
    branch(4, {{1, 11, 16}, {12, 6, 0}, {18, 1, 29}, {19, 1, 27}, {20, 1, 10}}),
    branch(2, {{1, 11, 0}}),
    branch(2, {{1, 8, 0}}),
    shape(4, {{0, 8, 16}, {8, 3, 28}, {11, 1, 10}, {12, 4, 0}}),
    shape(4, {{0, 8, 16}, {8, 3, 28}, {11, 1, 10}, {12, 4, 0}}),
    // RISC-V
    shape(4, {{12, 20, 12}}),
    shape(4, {{0, 12, 20}}),
    shape(4, {{0, 5, 7}, {5, 7, 25}}),
    branch(4, {{1, 4, 8}, {5, 6, 25}, {11, 1, 7}, {12, 1, 31}}),
    branch(4, {{1, 10, 21}, {11, 1, 20}, {12, 8, 12}, {20, 1, 31}}),
    branch(2, {{1, 2, 3}, {3, 2, 10}, {5, 1, 2}, {6, 2, 5}, {8, 1, 12}}),
    branch(2, {{1, 3, 3},
               {4, 1, 11},
               {5, 1, 2},
               {6, 1, 7},
               {7, 1, 6},
               {8, 2, 9},
               {10, 1, 8},
               {11, 1, 12}}),
};
static_assert(kShapes.size() == static_cast<std::size_t>(Field::RiscVShortJump) + 1);

const Shape& shape_of(Field field) { return kShapes[static_cast<std::size_t>(field)]; }

std::uint64_t little_endian(Bytes bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) word = word << 8 | bytes[i];
  return word;
}

// Thumb's longest branch has two bits of a distance inverted unless it leads back.
std::uint64_t with_thumb_inversion(std::uint64_t distance) {
  return (distance >> 24 & 1) != 0 ? distance : distance ^ (3U << 22);
}

// A load's or a store's offset counts in units of what it moves.
unsigned aarch64_scale(std::uint64_t instruction) {
  if ((instruction & 0x3b000000) != 0x39000000) return 0;
  return (instruction & 0x04800000) == 0x04800000 ? 4 : instruction >> 30;
}

std::uint64_t number_for(Field field, std::uint64_t word, Address destination, Address origin) {
  constexpr Address kInPage = 0xfff;
  const std::uint64_t distance = destination - origin;
  switch (field) {
    case Field::AArch64Page:
      return (destination & ~kInPage) - (origin & ~kInPage);
    case Field::AArch64Low12:
      return (distance & kInPage) >> aarch64_scale(word);
    case Field::ArmHigh16:
    case Field::ThumbHigh16:
      return distance >> 16;
    case Field::ThumbBranch24:
      return with_thumb_inversion(distance);
    case Field::RiscVUpper:
      // The low part is added with its sign.
      return distance + 0x800;
    default:
      return distance;
  }
}

}  // namespace

unsigned size_of(Field field) { return shape_of(field).size; }

std::uint8_t bytes_of(Field field) {
  std::uint64_t bits = 0;
  for (const Slice& slice : shape_of(field).slices()) bits |= slice.ones() << slice.to;
  unsigned bytes = 0;
  for (unsigned i = 0; i < 8; ++i) bytes |= (bits >> 8 * i & 0xff) != 0 ? 1U << i : 0;
  return static_cast<std::uint8_t>(bytes);
}

bool is_branch(Field field) { return shape_of(field).branches; }

bool is_first_part(Field field) {
  return field == Field::AArch64Page || field == Field::ArmLow16 || field == Field::ThumbLow16 ||
         field == Field::RiscVUpper;
}

bool reaches(Field field, std::int64_t distance) {
  const Shape& it = shape_of(field);
  if (field == Field::AArch64Low15) return distance >> it.number_bits() == 0;
  if (!it.branches) return true;
  return sign_extend(distance, it.number_bits()) == distance &&
         distance % (std::int64_t{1} << it.all[0].from) == 0;
}

std::int64_t read_field(Field field, Bytes place) {
  const Shape& it = shape_of(field);
  if (it.count == 0) return 0;
  const std::uint64_t word = little_endian(place.first(it.size));
  std::uint64_t number = 0;
  for (const Slice& slice : it.slices()) number |= (word >> slice.to & slice.ones()) << slice.from;
  if (field == Field::ThumbBranch24) number = with_thumb_inversion(number);
  return sign_extend(number, it.number_bits());
}

void write_field(Field field, std::span<std::uint8_t> place, Address destination, Address origin) {
  const Shape& it = shape_of(field);
  std::uint64_t word = little_endian(place.first(it.size));
  const std::uint64_t number = number_for(field, word, destination, origin);
  for (const Slice& slice : it.slices()) {
    word = (word & ~(slice.ones() << slice.to)) | (number >> slice.from & slice.ones()) << slice.to;
  }
  // blx counts from a whole word, so it becomes bl.
  if (field == Field::ThumbBranch24) word |= 1U << 28;
  for (unsigned i = 0; i < it.size; ++i) place[i] = static_cast<std::uint8_t>(word >> 8 * i);
}

}  // namespace sizediff

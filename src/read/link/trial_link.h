// An object's code has holes where addresses belong, so it shows neither its callees nor its jump
// tables. A trial link fills them in, in a copy, with the addresses that the reader has made up.
// The code then reads as a linked file's does. Nothing is dropped, merged or relaxed, so every size
// stays the object's own.
//
// A reader of any format lays out its sections, says what each relocation asks for as a Patch, and
// calls `finish` once the image has the symbols of all objects.
#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "read/image.h"
#include "read/link/fields.h"

namespace sizediff {

// Where the made-up addresses should start. Few programs have a number or a device there, which
// would pass for a reference, and over 1 GiB is left below what 31 bits can hold.
inline constexpr Address kTrialLinkOrigin = 0x2ba00000;
inline constexpr Address kEndOfTrialLink = Address{1} << 31;

// Makes a field lead to `offset` bytes into a symbol, counting from `origin`.
struct Patch {
  // The field lies wholly in the bytes of this section of the image.
  Address at = 0;
  Index section = kNoIndex;
  Field field = Field::Unknown;
  // It leads to a slot that holds the symbol's address, as in a global offset table.
  bool through_slot = false;
  // The symbol stands for a whole section, so its start need not be what is meant.
  bool by_section = false;
  // `origin` has the offset in it too, as the format does not tell the two apart.
  bool offset_unknown = false;
  // The symbol is one of this object's, at `symbol` in `home`, or else it has a name. With neither,
  // `symbol` is a plain number.
  Index home = kNoIndex;
  Address symbol = 0;
  std::string_view name;
  std::int64_t offset = 0;
  Address origin = 0;
};

// The symbols that objects can refer to by name.
using Definitions = std::unordered_map<std::string_view, const Symbol*>;

// A strong definition wins over a weak one, and then the first. They point into the image.
Definitions find_definitions(const Image& image);

class TrialLink {
 public:
  explicit TrialLink(Image& image) : image_(image) {}

  // Takes one object's patches. Its slots will lie at `slots`, which is a multiple of 16 and close
  // behind its sections. Returns where they end at most.
  Address add(std::vector<Patch> patches, Address slots);

  // Gives the sections their patched bytes, and adds the fixups and the slots, in no order.
  void finish(const Definitions& definitions);

 private:
  struct Unit {
    std::vector<Patch> patches;
    Address slots = 0;
  };

  Image& image_;
  std::deque<Unit> units_;
};

}  // namespace sizediff

// The machine at one point of a run on paper.
#pragma once

#include <array>
#include <vector>

#include "code/rehearsal/word.h"

namespace sizediff {

// Vector registers matter only as compilers copy structures through them, so they are memory too.
constexpr Address vector_address(unsigned number) { return kStackTop + 0x1000 + 64 * number; }

// The stack and the vector registers. What has no slot is unknown.
class Scratchpad {
 public:
  Word load(Address address, unsigned size) const;
  // No more than 8 bytes.
  void store(Address address, unsigned size, const Word& value);
  void forget(Address address, std::uint64_t size);
  void copy(Address to, Address from, std::uint64_t size);
  // For a store to an unknown element of the array there: the row of plain numbers that it starts.
  void forget_array(Address address);
  // Returns whether anything changed.
  bool join(const Scratchpad& other);

 private:
  struct Slot {
    Address address;
    unsigned size;
    Word value;
  };

  std::vector<Slot>::const_iterator first_past(Address address) const;

  // Sorted; they do not overlap.
  std::vector<Slot> slots_;
};

// What decided a branch.
enum class Decider : std::uint8_t {
  Inputs,  // shapes or elements, so it may go either way
  Dtypes,  // or constants, so it goes one way
  Lost
};

struct PaperState {
  std::array<Word, kNoRegister + 1> registers;
  Word flags;
  Scratchpad memory;
  // The last place where paths parted. Until they do, a loop is followed round by round.
  std::uint32_t fork = 0;
  // How many branches were left open on the way.
  std::uint32_t checks = 0;
  Decider last_branch = Decider::Inputs;
  // Some path to here has come to a tensor's elements.
  bool has_worked = false;

  // Returns whether anything changed.
  bool join(const PaperState& other);
};

}  // namespace sizediff

// Where functions start in code that has neither symbols nor unwind entries, as in stripped
// firmware: at the targets of calls, of pointers, and of jumps that leave their function.
#pragma once

#include <vector>

#include "code/isa/body.h"

namespace sizediff {

class FunctionStarts {
 public:
  explicit FunctionStarts(const Memory& memory) : memory_(memory) {}

  // A stretch of code, which may hold many functions.
  void search(const Body& stretch);

  // Sorted.
  std::vector<Address> finish();

 private:
  struct Jump {
    Address from = 0;
    Address to = 0;
  };

  void note_pointer(Address address);
  void note_formed_pointers(const Instruction& instruction);
  void note_data_pointers();

  const Memory& memory_;
  std::vector<Address> called_;
  std::vector<Address> pointed_to_;
  std::vector<Jump> jumps_;
  // Instructions that the one before may not run into, and that no branch nearby passes over.
  std::vector<Address> possible_;
  // The upper parts of addresses that registers hold; 0 for none.
  std::array<Address, kNoRegister + 1> upper_{};
};

}  // namespace sizediff

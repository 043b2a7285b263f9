// Functions that no symbol names, as in a stripped file or where a map leaves out static functions.
// Unwind entries show where they lie; where there are none, calls do.
#pragma once

#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

class FunctionBounds {
 public:
  FunctionBounds(const Memory& memory, const Placements& placements,
                 std::vector<AddressRange> unwound);

  bool is_unwound_from(Address address) const;
  // Whether the unwind entry there is that of just one function.
  bool has_sure_end(Address address) const {
    return !entries_span_functions_ && is_unwound_from(address);
  }
  // Where the code that starts at `address` ends; no later than `limit`.
  Address end_of_function(Address address, Address limit) const;

 private:
  std::span<const AddressRange> unwound_from(Address address) const;
  void find_call_targets(const Memory& memory, const Placements& placements);

  std::vector<AddressRange> unwound_;
  // Linkers merge neighbouring entries of .ARM.exidx that say the same.
  bool entries_span_functions_;
  std::vector<Address> called_;
};

void add_unnamed_functions(const Memory& memory, const Placements& placements,
                           const FunctionBounds& bounds, Layout& layout);

}  // namespace sizediff

// The memory that a kernel sees in a run on paper: the program's constants, the stack, and the
// arguments. Nothing is known of how arguments are laid out but where a tensor keeps its dtype, so
// a pointer that is loaded from them is known by the way that led to it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "code/flow/surroundings.h"
#include "code/rehearsal/paper_state.h"

namespace sizediff {

// Orders a call's arguments: the offset in the row of boxes, or else the parameter's number.
using ArgumentPlace = std::int64_t;

// Offsets in bytes; negative where they are not known.
struct TensorLayout {
  std::int64_t dtype = -1;
  std::int64_t elements = -1;
  // In a box: what kind of value it holds.
  std::int64_t tag = -1;
};

// What is known of one call.
struct Casting {
  TensorLayout layout;
  // The kernel takes a context and a row of boxes, or else a context and its arguments.
  bool is_boxed = true;
  std::map<ArgumentPlace, std::uint8_t> dtypes;
  // Of any other tensor.
  std::optional<std::uint8_t> other_dtype;
  std::map<ArgumentPlace, std::uint32_t> tags;
};

// What a kernel read of its arguments.
struct Readings {
  std::set<ArgumentPlace> tensors;
  std::set<ArgumentPlace> tagged;
  // It read a dtype or the elements through a pointer of which we had lost track.
  bool has_strays = false;
  // The instructions that load a byte, by the number of pointers on the way and the offset; and
  // those that load 32 bits from a box, by the offset.
  std::map<std::pair<unsigned, std::int64_t>, std::set<Address>> bytes;
  std::map<std::int64_t, std::set<Address>> words;
};

class Stage {
 public:
  Stage(const Surroundings& surroundings, const Casting& casting);

  Word parameter(unsigned number);
  // `by` is the instruction's address. No more than 8 bytes.
  Word load(PaperState& state, const Word& address, unsigned size, Address by = 0);
  // Returns false where that leaves an error in the context.
  bool store(PaperState& state, const Word& address, unsigned size, const Word& value);
  void copy(PaperState& state, const Word& to, const Word& from, const Word& size);
  // As a store of an unknown value, of any size.
  void spoil(PaperState& state, const Word& address, const Word& size);
  // For a function that we cannot look into, which is given this.
  void hand_over(PaperState& state, const Word& argument);

  bool is_constant_data(const Word& address) const;
  Readings& readings() { return readings_; }

 private:
  static constexpr ArgumentPlace kNoArgument = -1;

  struct Origin {
    ArgumentPlace argument = kNoArgument;
    // How many pointers lie between the argument and it.
    unsigned depth = 0;
    Index parent = kNoIndex;
    bool is_context = false;
    bool is_row = false;
    bool is_tensor = false;
  };

  Word load_constant(const Word& address, unsigned size) const;
  Word load_argument(PaperState& state, const Word& address, unsigned size, Address by);
  Word dtype_of(ArgumentPlace argument) const;
  bool lies_behind_tensor(const Origin& origin) const;

  const Surroundings& surroundings_;
  const Casting& casting_;
  const unsigned pointer_size_;
  std::vector<Origin> origins_;
  std::map<std::pair<Index, std::int64_t>, Index> children_;
  Readings readings_;
};

}  // namespace sizediff

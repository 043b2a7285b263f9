// Which switches are on a dtype. A switch on something else must get none, so each needs evidence:
// the runtime's own message in its default case, the field that other dtype switches read, or a set
// of values that only dtypes have.
#pragma once

#include <vector>

#include "attribute/operators.h"

namespace sizediff {

class DtypeSwitches {
 public:
  DtypeSwitches(const Program& program, std::span<const OperatorLabel> operators);

  // The enum that a function's switch is on; null if it is on no dtype.
  const DtypeEnum* enum_of(Index entity, std::size_t number) const {
    return enums_[first_[entity] + number];
  }

 private:
  std::vector<Index> first_;
  std::vector<const DtypeEnum*> enums_;
};

}  // namespace sizediff

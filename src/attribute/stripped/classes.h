// The classes of a C++ program, from what the Itanium ABI keeps for run-time type information:
// each virtual table points to a record with its class's name and bases. Stripping leaves those.
#pragma once

#include <string>
#include <vector>

#include "code/layout/layout.h"

namespace sizediff {

struct ClassTree {
  struct Class {
    std::string name;
    std::vector<Index> bases;
  };

  std::vector<Class> all;
  // For each entity, the class whose virtual function it is, or kNoIndex. Where several tables hold
  // it, that is the base of all the others; folding can leave it none.
  std::vector<Index> of_function;

  Index of(Index entity) const {
    return entity < of_function.size() ? of_function[entity] : kNoIndex;
  }
  // A class does not derive from itself.
  bool derives(Index derived, Index base) const;
};

// The layout has its nameless data, whose starts tell where a table ends.
ClassTree find_classes(const Memory& memory, const Layout& layout);

}  // namespace sizediff

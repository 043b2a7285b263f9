// The program around a function.
#pragma once

#include <span>
#include <vector>

#include "code/layout.h"
#include "rules/rulebook.h"

namespace sizediff {

// All that tracing one function needs to know of the rest of the program.
struct Surroundings {
  const Memory& memory;
  const Layout& layout;
  const Rulebook& rulebook;
  // For each entity.
  std::span<const NameFacts> names;
  // For each entity: what its name says, or else what its code has shown.
  std::span<const Behaviour> behaviours;

  Behaviour behaviour_of(Index entity) const {
    return entity != kNoIndex ? behaviours[entity] : Behaviour::Ordinary;
  }
};

}  // namespace sizediff

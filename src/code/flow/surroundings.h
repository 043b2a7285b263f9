// The program around a function.
#pragma once

#include <span>
#include <vector>

#include "code/layout/entity_names.h"

namespace sizediff {

// A function that takes a level first, and logs.
struct LogFunction {
  Index entity = kNoIndex;
  std::int64_t error_level = 0;
};

// All that tracing one function needs to know of the rest of the program.
struct Surroundings {
  const Memory& memory;
  const Layout& layout;
  const Rulebook& rulebook;
  const EntityNames& names;
  // For each entity: what its name says, or else what its code has shown.
  std::span<const Behaviour> behaviours;
  // Where it has no name, and once its callers have shown it.
  LogFunction nameless_log;

  Behaviour behaviour_of(Index entity) const {
    if (entity == kNoIndex) return Behaviour::Ordinary;
    return entity == nameless_log.entity ? Behaviour::Logs : behaviours[entity];
  }
  std::int64_t error_level_of(Index log) const {
    return log == nameless_log.entity ? nameless_log.error_level : names[log].error_level;
  }
};

}  // namespace sizediff

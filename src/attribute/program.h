// A build with its code traced and its references linked: all that attribution draws on.
#pragma once

#include <memory>
#include <vector>

#include "attribute/part_graph.h"
#include "code/code_graph.h"
#include "code/layout/layout.h"
#include "rules/rulebook.h"

namespace sizediff {

// Its members refer to one another, so it stays where it is made. What a step has used up is
// dropped: the image's symbols and unwound ranges, and the traces' references.
class Program {
 public:
  Program(Image build, const Rules& rules);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Entity& entity(Index index) const { return layout.entities[index]; }
  Index entity_count() const { return graph.entity_count(); }
  const NameFacts& name(Index entity) const;
  Behaviour behaviour(Index entity) const {
    return entity < code.behaviours.size() ? code.behaviours[entity] : Behaviour::Ordinary;
  }
  // Of a string, or of a variable that holds one; else empty.
  std::string_view text_of(Index entity) const;

  Image image;
  const Memory memory;
  const Placements placements;
  const std::unique_ptr<const Rulebook> rulebook;
  Layout layout;
  // For each entity but the strings and constants, which come last.
  std::vector<NameFacts> names;
  CodeGraph code;
  const std::vector<Pointer> pointers;
  const PartGraph graph;
};

}  // namespace sizediff

// What the names of a stripped file's functions would have said. Registrations and classes show
// it, in the shapes that a runtime's rules give under `stripped`. It takes the place of the facts
// of a name, so that all later stages go on as they do with symbols.
#pragma once

#include <map>

#include "attribute/label.h"
#include "attribute/stripped/classes.h"
#include "code/code_graph.h"

namespace sizediff {

// A program whose code is traced and still has its references, and whose data is laid out.
struct TracedProgram {
  const Memory& memory;
  const Layout& layout;
  const Rulebook& rulebook;
  const EntityNames& names;
  const CodeGraph& code;

  bool is_nameless_function(Index entity) const {
    return entity != kNoIndex && layout.entities[entity].kind == OwnerKind::Function &&
           layout.entities[entity].name.empty();
  }
  // kNoIndex unless one starts there.
  Index function_at(Address address) const;
  // Empty unless a short one starts there, if only as the tail of another.
  std::string_view string_at(Address address) const;
};

// A function that registers an operator, or is registered as its kernel.
struct Registered {
  Index function = 0;
  std::string op;
  bool registers = false;
};

struct RecoveredName {
  NameFacts facts;
  LabelEvidence evidence = LabelEvidence::None;
};

// By entity. Only nameless functions have one.
std::map<Index, RecoveredName> recover_names(const TracedProgram& program, const ClassTree& classes,
                                             const Rules& rules);

}  // namespace sizediff

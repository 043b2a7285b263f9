// The entities whose operator is plain from the registration table, their name, their file or
// their messages.
#pragma once

#include <vector>

#include "attribute/label.h"
#include "attribute/program.h"
#include "attribute/registration.h"

namespace sizediff {

constexpr bool is_named(Text label) { return label != Text::Empty && label != Text::Shared; }

// The label of what both have a share in.
constexpr Text joined(Text a, Text b) {
  return a == Text::Empty || a == b ? b : b == Text::Empty ? a : Text::Shared;
}

enum class SeedKind : std::uint8_t {
  None,
  // It is this operator's, whoever calls it.
  Firm,
  // It takes the operator that alone reaches it, and has this one only failing that: a library's
  // kernel, or a kernel that the table leaves out.
  Yielding,
  // It pairs names with functions. What it refers to besides is the runtime's.
  Registrar
};

struct OperatorSeed {
  Text op = Text::Empty;
  SeedKind kind = SeedKind::None;
  LabelEvidence evidence = LabelEvidence::None;
  // Its role is registration.
  bool registers = false;
};

struct OperatorSeeds {
  std::vector<OperatorSeed> entities;
  // For each object: the operator whose file it is, [shared] for one of several, or Empty.
  std::vector<Text> objects;
};

OperatorSeeds find_operator_seeds(const Program& program,
                                  std::span<const Registration> registrations, TextPool& texts);

}  // namespace sizediff

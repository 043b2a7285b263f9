// The dtypes of each part, outermost first: those that all of an entity's referrers agree on, then
// those in its name, then the cases that the part lies in. So a lambda that stays out of line takes
// the dtype of the case that calls it, and its number is not needed.
#pragma once

#include <vector>

#include "attribute/dtype_switches.h"

namespace sizediff {

struct DtypeLabel {
  Text dtype = Text::Empty;
  Text instantiation = Text::Empty;
  LabelEvidence evidence = LabelEvidence::None;
};

struct Dtypes {
  // For each part.
  std::vector<DtypeLabel> parts;
  std::vector<DtypeCase> cases;
};

Dtypes spread_dtypes(const Program& program, std::span<const OperatorLabel> operators,
                     const DtypeSwitches& switches, TextPool& texts);

}  // namespace sizediff

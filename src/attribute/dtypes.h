// The dtypes of each part, outermost first: those that all of an entity's referrers agree on, then
// those in its name, then the cases that the part lies in. So a lambda that stays out of line takes
// the dtype of the case that calls it, and its number is not needed.
#pragma once

#include <vector>

#include "attribute/dtype_switches.h"

namespace sizediff {

struct DtypeLabel {
  // Into Dtypes::lists.
  Index list = 0;
  // For the outermost dtype.
  LabelEvidence evidence = LabelEvidence::None;
  SwitchRule rule{};
};

struct DtypeNode {
  Text dtype = Text::Empty;
  DtypeList instantiation;
  // The list without its last dtype.
  Index outer = 0;
};

struct Dtypes {
  std::vector<DtypeNode> lists;
  // For each part.
  std::vector<DtypeLabel> parts;
  std::vector<DtypeCase> cases;
};

Dtypes spread_dtypes(const Program& program, std::span<const OperatorLabel> operators,
                     const DtypeSwitches& switches, TextPool& texts);

}  // namespace sizediff

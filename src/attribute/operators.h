// Operators spread from their seeds along references: what only one reaches is that operator's,
// what several reach is [shared], and what one reaches along with the rest of the program is no
// one's.
#pragma once

#include <vector>

#include "attribute/operator_seeds.h"

namespace sizediff {

struct OperatorLabel {
  Text op = Text::Empty;
  LabelEvidence evidence = LabelEvidence::None;
};

// For each entity.
std::vector<OperatorLabel> spread_operators(const Program& program,
                                            std::vector<OperatorSeed> seeds);

}  // namespace sizediff

// On what evidence some bytes have their operators and dtypes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ledger/dimension.h"

namespace sizediff {

// The labels of one dimension that rest on the same kind of evidence.
struct LabelsByEvidence {
  Dimension dimension = Dimension::Operator;
  std::string_view evidence;
  std::vector<std::string> labels;
  std::int64_t bytes = 0;
};

// `pieces` has a flag for each. [none] and [shared] are left out. Operators come before dtypes, and
// more bytes before fewer.
std::vector<LabelsByEvidence> labels_by_evidence(const Ledger& ledger,
                                                 const std::vector<bool>& pieces, Measure measure);

}  // namespace sizediff

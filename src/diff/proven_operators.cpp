#include "diff/proven_operators.h"

#include <algorithm>

namespace sizediff {

std::vector<bool> operators_that_would_show(const Ledger& build, const Ledger& other) {
  const Detail& detail = other.provenance.detail;
  std::vector<bool> shows(build.texts.size(), detail.symbol_table || detail.map);
  const bool other_registers =
      std::ranges::count(other.labels, LabelEvidence::Registration, &Label::op_evidence) > 0;
  for (const Label& label : build.labels) {
    if (label.op_evidence == LabelEvidence::Name ||
        (label.op_evidence == LabelEvidence::Registration && other_registers)) {
      shows[static_cast<Index>(label.op)] = true;
    }
  }
  return shows;
}

}  // namespace sizediff

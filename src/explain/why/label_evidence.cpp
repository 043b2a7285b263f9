#include "explain/why/label_evidence.h"

#include <algorithm>
#include <map>
#include <set>

#include "attribute/switch_rule.h"
#include "diff/diff.h"

namespace sizediff {

std::vector<LabelsByEvidence> labels_by_evidence(const Ledger& ledger,
                                                 const std::vector<bool>& pieces, Measure measure) {
  struct Sum {
    std::set<std::string_view> labels;
    std::int64_t bytes = 0;
  };
  std::map<std::pair<Dimension, std::string_view>, Sum> sums;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::int64_t size = pieces[i] ? ledger.size_in(ledger.pieces[i], measure) : 0;
    const auto add = [&](Dimension dimension, Text label, std::string_view evidence) {
      if (size == 0 || !is_name(label)) return;
      Sum& sum = sums[{dimension, evidence}];
      sum.labels.insert(ledger.texts[label]);
      sum.bytes += size;
    };
    const Label& label = ledger.labels[ledger.pieces[i].label];
    add(Dimension::Operator, label.op, operator_evidence_of(label));
    add(Dimension::Dtype, label.dtype, dtype_evidence_of(label));
  }
  std::vector<LabelsByEvidence> found;
  found.reserve(sums.size());
  for (const auto& [key, sum] : sums) {
    found.push_back({key.first, key.second, {sum.labels.begin(), sum.labels.end()}, sum.bytes});
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) {
    return std::pair(a.dimension, b.bytes) < std::pair(b.dimension, a.bytes);
  });
  return found;
}

}  // namespace sizediff

// Applies the rules about symbols and files to one name.
#pragma once

#include <span>
#include <vector>

#include "rules/active_rule.h"
#include "rules/dtype_spellings.h"
#include "rules/operator_spellings.h"
#include "rules/pattern_index.h"

namespace sizediff {

struct Spellings {
  OperatorSpellings operators;
  // For each runtime.
  std::vector<DtypeSpellings> dtypes;
};

// The operator that a rule gives for the parts that its pattern marks; empty where it gives none.
// Adds the dtypes that those parts name.
std::string read_marked(const ActiveRule& active, std::span<const std::string_view> marked,
                        const Spellings& spellings, std::vector<std::string>& dtypes);

class NameReader {
 public:
  NameReader() = default;
  // Earlier rules win.
  explicit NameReader(std::vector<const ActiveRule*> rules);

  NameFacts read(std::string_view name, std::string_view file, const Spellings& spellings) const;

 private:
  std::vector<const ActiveRule*> rules_;
  PatternIndex index_;
};

}  // namespace sizediff

// Applies the rules about symbols and files to one name.
#pragma once

#include <span>
#include <vector>

#include "rules/active_rule.h"
#include "rules/dtype_spellings.h"
#include "rules/operator_spellings.h"
#include "rules/rule_index.h"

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

// As Rulebook::read_name.
NameFacts read_name(std::string_view name, std::string_view file, const RuleIndex& index,
                    const Spellings& spellings);

}  // namespace sizediff

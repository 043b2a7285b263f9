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

// A kernel that loops over elements is instantiated for a lambda, whose parameters alone may tell
// the dtypes. These are of the first lambda in the name that has any, if all of them are dtypes.
std::vector<std::string> dtypes_of_lambda(std::string_view name, const DtypeSpellings& spellings);

// As Rulebook::read_name.
NameFacts read_name(std::string_view name, std::string_view file, const RuleIndex& index,
                    const Spellings& spellings);

}  // namespace sizediff

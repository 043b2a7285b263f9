// Which of a call's tensors choose its kernel.
#pragma once

#include <span>
#include <string>

#include "explain/needs/needs.h"
#include "rules/model_rules.h"

namespace sizediff {

// Adds the use, with the tensors that are `fixed` marked so, and a call with the dtypes of the
// rest.
void add_use(NeededOperator& op, OperatorUse use, std::span<const ArgumentRule> fixed);

// Whether all its calls are known and among these. Each is spelt with its dtypes once each, in the
// order of the tensors: "int16+int8".
bool makes_only(const NeededOperator& op, std::span<const std::string> calls);

}  // namespace sizediff

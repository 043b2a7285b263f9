// What a need leads to. A kernel's switches are not only on the dtypes of its tensors, so a
// selection of just those can abort.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/needs/needs.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {

bool is_floating(std::string_view dtype);

// A dtype that a call needs though none of its tensors has it.
struct LedTo {
  std::string dtype;
  // As "float16 is computed as float32".
  std::string reason;
};

// `scalars` are the types of the call's scalars, or of all that it may have.
std::vector<LedTo> led_to_by(std::string_view op, std::span<const std::string> tensors,
                             std::span<const std::string> scalars,
                             const OperatorVocabulary& vocabulary);

// Whether it has every argument of its call, as a list's has not.
bool is_whole(const OperatorUse& use);
std::vector<std::string> dtypes_of(const OperatorUse& use, NeededArgument::Kind kind);

// The types that a scalar can have.
std::vector<std::string> any_scalar(const OperatorVocabulary& vocabulary);

// The dtypes of its calls and all that they lead to, sorted.
std::vector<std::string> dtypes_to_select(const NeededOperator& need,
                                          const OperatorVocabulary& vocabulary);

// The names besides its own under which the operator's kernel asks the selection check.
std::vector<std::string> switch_names_of(std::string_view op, const OperatorVocabulary& vocabulary);

}  // namespace sizediff

// Whether an operator's code handles a dtype that a model needs.
//
// A list gives the dtypes of tensors, and not which tensor a switch looks at. So a dtype is missing
// only where the switches that must have it do not.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "explain/selection/kernels.h"
#include "explain/selection/model_list.h"
#include "rules/operator_vocabulary.h"

namespace sizediff {

// From the best to the worst.
enum class Presence : std::uint8_t { Present, Unknown, Missing };

struct Verdict {
  Presence presence = Presence::Present;
  std::string reason;
};

// The worst over the calls of `need` that have a tensor of `dtype`.
Verdict judge_dtype(std::string_view dtype, const NeededOperator& need,
                    std::span<const Handling> handlings, const OperatorVocabulary& vocabulary);

// For an operator that has just these kernels, each named for some dtypes.
Verdict judge_narrow(std::string_view dtype, const NeededOperator& need,
                     std::span<const std::vector<std::string_view>> kernels);

}  // namespace sizediff

// Verdicts from running an operator's calls on paper. Where that can be done it is the proof, and
// the switches in the ledger only help to say which dtype is lacking.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "explain/selection/verdict.h"
#include "ledger/kernel_call.h"

namespace sizediff {

struct DtypeVerdict {
  // Empty for the whole operator.
  std::string dtype;
  Verdict verdict;
};

// Those that are not present. Nothing where the operator's calls cannot be run.
std::optional<std::vector<DtypeVerdict>> judge_by_running(std::string_view op,
                                                          const NeededOperator& need,
                                                          const CallRunner& runner,
                                                          std::span<const Handling> handlings,
                                                          const OperatorVocabulary& vocabulary);

}  // namespace sizediff

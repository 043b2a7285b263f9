// The part of an operator that does its work. Where a runtime registers several functions for one,
// those that prepare know every dtype, whichever kernel is linked to compute.
#pragma once

#include <functional>
#include <vector>

#include "explain/selection/kernels.h"
#include "rules/selection_rules.h"

namespace sizediff {

struct Work {
  // The functions through which the runtime has it compute.
  std::vector<Index> entries;
  // Something is seen to hand them over.
  bool is_registered = false;
  // For each owner: the entries reach it without passing through what only prepares.
  std::vector<bool> owners;
};

// `is_used` says of a function whether the program can come to it.
Work work_of(const Kernels& kernels, const Kernel& kernel, const SelectionRules& rules,
             const std::function<bool(Index)>& is_used);

// For each entry, the dtypes in its name. Empty unless all are kernels for just those.
std::vector<std::vector<std::string_view>> narrow_kernels(const Kernels& kernels, const Work& work);

}  // namespace sizediff

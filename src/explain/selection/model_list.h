// The operators and dtypes that a model needs, from ExecuTorch's selected_operators.yaml or from
// plain text.
#pragma once

#include <string>
#include <vector>

#include "base/input_file.h"
#include "rules/rulebook.h"

namespace sizediff {

struct NeededOperator {
  std::string name;
  // The dtypes of each call's tensors, in order. A list that gives dtypes without calls has a
  // "call" of one dtype for each.
  std::vector<std::vector<std::string>> calls;
  // Beyond `calls`, it may be called with any dtype.
  bool any_dtype = false;
  bool every_overload = false;
};

struct ModelList {
  // Each name once.
  std::vector<NeededOperator> operators;
  bool all_operators = false;
};

// Throws Error, with the line, for a mistake, and for a list that names nothing.
ModelList read_model_list(const InputFile& file, const Rules& rules);

}  // namespace sizediff

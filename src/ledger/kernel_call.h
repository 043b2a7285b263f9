// The question that a build's code answers, and its ledger cannot: would this call run?
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "code/rehearsal/outcome.h"
#include "ledger/ledger.h"

namespace sizediff {

// The dtypes that a kernel may demand of one tensor, whatever it computes in.
inline constexpr std::array<std::string_view, 2> kMaskAndIndex = {"bool", "int64"};

struct KernelCall {
  struct Argument {
    Index position = 0;
    // `tensor`, `list`, `none`, or a scalar's dtype.
    std::string kind;
    // Of a tensor, or of a list's tensors.
    std::string dtype;
  };

  // The dtypes of its tensors, in order. One stands for all of them, and none for any dtype.
  std::vector<std::string> tensors;
  // With one dtype above: one tensor has this one instead, whichever the kernel takes.
  std::string beside;
  // The type of its scalars, if it has any.
  std::string scalar;
  // Where a model gives them. They then stand for all of the above.
  std::vector<Argument> arguments;
};

// Nothing where the call cannot be run, as when the operator's entry is not known.
using CallRunner = std::function<std::optional<RunOutcome>(std::string_view op, const KernelCall&)>;

// Answers from Ledger::kernel_runs, which have each dtype alone, and beside a mask or an index.
CallRunner stored_runs(const Ledger& ledger);

}  // namespace sizediff

// A build against the operators and dtypes that a model needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/selection/model_list.h"
#include "ledger/kernel_call.h"

namespace sizediff {

struct SelectionEntry {
  std::string op;
  // Nothing for the whole operator.
  std::optional<std::string> dtype;
  // For what is unneeded, the bytes that it would free. Else the bytes that it has in the build.
  std::int64_t bytes = 0;
  // Why it is missing or unknown.
  std::string reason;
};

// The pieces that a selective build takes out of the source. What only they use goes with them.
struct UnneededPieces {
  std::vector<Index> of_operators;
  std::vector<Index> of_dtypes;
};

struct Selection {
  // In the list's order.
  std::vector<SelectionEntry> missing;
  std::vector<SelectionEntry> unknown;
  // The largest first. What goes only with several of them has the operator [shared].
  std::vector<SelectionEntry> unneeded;
  // The sum of `unneeded`.
  std::int64_t saving = 0;
  // What a rebuild must do to free the dtypes among them, as the runtime's rules say it.
  std::vector<std::string> advice;
  std::int64_t listed_operators = 0;
  std::vector<std::string> warnings;
  UnneededPieces pieces;
};

// Without a runner, the calls that the ledger has stored serve.
Selection check_selection(const Ledger& ledger, const Needs& needs, const Rules& rules,
                          Measure measure, const CallRunner& runner = {});

}  // namespace sizediff

#include "ledger/kernel_call.h"

#include <algorithm>

namespace sizediff {

CallRunner stored_runs(const Ledger& ledger) {
  return [&ledger](std::string_view op, const KernelCall& call) -> std::optional<RunOutcome> {
    if (!call.arguments.empty()) return std::nullopt;
    for (const KernelRun& run : ledger.kernel_runs) {
      if (ledger.texts[run.op] != op ||
          (run.scalar != Text::Empty && ledger.texts[run.scalar] != call.scalar)) {
        continue;
      }
      const std::vector<std::string_view> dtypes = dtypes_in(run.dtypes, ledger.texts);
      const bool is_it =
          call.beside.empty()
              ? std::ranges::equal(dtypes, call.tensors)
              : std::ranges::count(dtypes, call.beside) == 1 &&
                    std::ranges::count(dtypes, call.tensors[0]) > 0 &&
                    (dtypes.size() > 2 || dtypes[0] == call.tensors[0]) &&
                    std::ranges::count(dtypes, call.tensors[0]) + 1 == std::ssize(dtypes);
      if (is_it) return run.outcome;
    }
    return std::nullopt;
  };
}

}  // namespace sizediff

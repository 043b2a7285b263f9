// The smallest form of each input with which the fuzzer found a fault.
#include <doctest/doctest.h>

#include "ci/budgets/budget.h"
#include "sizediff/sizediff.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

TEST_CASE("a stray comma in a budget file is refused, not read for ever") {
  const Workspace work;
  CHECK_THROWS_AS(read_budget_file(work.write("first.yaml", ", role: error\n")), Error);
  CHECK_THROWS_AS(read_budget_file(work.write("last.yaml", "{budgets: [{max_size: 1}]}\n,")),
                  Error);
}

}  // namespace
}  // namespace sizediff::test

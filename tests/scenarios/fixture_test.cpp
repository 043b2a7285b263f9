#include "support/fixture.h"

#include <doctest/doctest.h>

#include "support/workspace.h"

namespace sizediff::test {

TEST_CASE("both builds of the demo compute every step of their model rightly") {
  const Workspace workspace;
  for (const FixtureBuild& build : {op_selective_fixture(), dtype_selective_fixture()}) {
    CHECK(workspace.must_run(shell_quoted(build.elf) + " | grep -c '^ok '") == "18\n");
  }
}

TEST_CASE("the fixture aborts on a dtype that was not selected") {
  const FixtureBuild build =
      build_fixture("SELECT_DTYPES=1 OPERATORS=relu.out DTYPES=relu.out=Int");
  const Outcome outcome = Workspace().run(shell_quoted(build.elf));
  CHECK(outcome.status != 0);
  CHECK(outcome.out.find("dtype '6' not selected for operator relu.out") != std::string::npos);
}

}  // namespace sizediff::test

// Names that do not mean what they seem to, on ledgers made by hand.

#include <doctest/doctest.h>

#include "explain/findings/findings.h"
#include "support/ledger_builder.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

std::vector<Finding> findings_of(LedgerBuilder& before, LedgerBuilder& after) {
  const Ledger old_build = before.finish();
  const Ledger new_build = after.finish();
  Comparison comparison = compare(old_build, new_build);
  comparison.rules = load_rules();
  return find_changes(comparison, Measure::Load);
}

TEST_CASE("outlined functions count as one, as their numbers mean nothing") {
  LedgerBuilder before;
  LedgerBuilder after;
  before.object("a.o").function("OUTLINED_FUNCTION_0").code(20);
  after.object("a.o").function("OUTLINED_FUNCTION_0").code(12);
  after.function("OUTLINED_FUNCTION_1").code(20);
  const std::vector<Finding> findings = findings_of(before, after);
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].delta == 12);
  CHECK(findings[0].summary == "outlined code grew");
}

TEST_CASE("another linker gives an unchanged C library no new strings") {
  LedgerBuilder before;
  LedgerBuilder after;
  before.object("libc.a(a.o)").function("dump").code(20);
  after.object("libc.a(a.o)").function("dump").code(20).calls("=").string("=");
  after.ledger().objects[0].prebuilt = true;
  after.ledger().provenance.linker = Linker::Lld;
  CHECK(findings_of(before, after).at(0).kind == FindingKind::Layout);
}

TEST_CASE("a library's kernel that several operators use is no operator") {
  LedgerBuilder before;
  LedgerBuilder after;
  before.object("a.o").function("main").code(10);
  after.object("a.o").function("main").code(10).function("Eval").code(900, {"CONV_2D"});
  after.function("arm_q7_to_q15_with_offset").code(100, {"arm_q7_to_q15"});
  after.ledger().runtimes = {"CMSIS-NN"};
  CHECK(findings_of(before, after).at(0).summary == "1 operator and 1 library kernel are new");
}

TEST_CASE("new bytes are not put down to a function that is only no longer inlined") {
  LedgerBuilder before;
  LedgerBuilder after;
  before.object("a.o").function("main").code(10).calls("sort").last_owner().root = Root::Entry;
  before.function("sort").code(1000);
  after.object("a.o").function("main").code(10).calls("sort").calls("median");
  after.last_owner().root = Root::Entry;
  after.function("sort").code(100).calls("swap_all").function("swap_all").code(950);
  after.function("median").code(100).calls("pick").function("pick").code(500);
  CHECK(has(findings_of(before, after).at(0).summary, "one call to median in main brings in 600"));
}

}  // namespace
}  // namespace sizediff::test

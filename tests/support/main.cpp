// Each test program ends with "N passed, N failed, N skipped". A test that left out any part of
// itself is skipped, and one that checked nothing and gave no reason has failed.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/locations.h"

namespace sizediff::test {
namespace {

struct Tally {
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  // Of the test that is running.
  std::string name;
  bool has_skipped = false;
} tally;

struct Counter : doctest::IReporter {
  explicit Counter(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    tally.name = test.m_name;
    tally.has_skipped = false;
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    const bool is_idle = stats.numAssertsCurrentTest == 0 && !tally.has_skipped;
    if (is_idle && stats.testCaseSuccess) fmt::print("checked nothing: {}\n", tally.name);
    ++(is_idle || !stats.testCaseSuccess ? tally.failed
       : tally.has_skipped               ? tally.skipped
                                         : tally.passed);
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats& /*stats*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
};

}  // namespace

void report_skipped(const std::string& reason) {
  tally.has_skipped = true;
  fmt::print("skipped: {}\n", reason);
}

}  // namespace sizediff::test

int main(int argc, char** argv) {
  using sizediff::test::tally;
  doctest::registerReporter<sizediff::test::Counter>("counter", 0, false);
  const int status = doctest::Context(argc, argv).run();
  fmt::print("{} passed, {} failed, {} skipped\n", tally.passed, tally.failed, tally.skipped);
  return tally.failed > 0 ? 1 : status;
}

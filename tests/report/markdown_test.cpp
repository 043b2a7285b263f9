#include "report/markdown/markdown.h"

#include <doctest/doctest.h>

#include "report/markdown/markdown_text.h"
#include "support/text.h"

namespace sizediff {
namespace {

Report growth() {
  Report report;
  report.old_build = {"a.elf", {}, {2000, 16}};
  report.new_build = {"b.elf", {}, {3500, 16}};
  report.by = {Dimension::Operator};
  report.delta = 1500;
  report.rows = {{{"add"}, 100, 1100}, {{"mul"}, 200, 700}, {{"[none]"}, 1700, 1700}};
  report.findings = {{FindingKind::ErrorPaths, 1500, "error paths: 4 blocks"}};
  report.diagnoses = {{"logging-differs", "Logging is on.", "Set ET_LOG_ENABLED alike."}};
  return report;
}

using test::has;

TEST_CASE("the verdict says which way the size went") {
  Report report = growth();
  CHECK(markdown_verdict(report) == "`load` grew by 1,500 bytes (75.0%), from 2,000 to 3,500");
  std::swap(*report.old_build, report.new_build);
  report.delta = -1500;
  CHECK(markdown_verdict(report) == "`load` shrank by 1,500 bytes (42.9%), from 3,500 to 2,000");
  report.measure = Measure::Ram;
  report.delta = 0;
  CHECK(markdown_verdict(report) == "`ram` is unchanged at 16 bytes");
  report.old_build.reset();
  CHECK(markdown_verdict(report) == "`ram` is 16 bytes");
}

TEST_CASE("Markdown opens with what is broken and ends with folded tables") {
  Report report = growth();
  report.new_build.regions = {{"FLASH", 0, 2008, 3500}};
  report.budgets = {{"load", BudgetResult::Kind::Growth, BudgetResult::Status::Exceeded, 1000, 1500,
                     "load grew 500 bytes too much", report.findings}};
  const std::vector<std::string> sections = markdown_sections(report);
  const std::vector<std::string> expected = {"FLASH is over by 1,492 bytes",
                                             "grew by 1,500",
                                             "| -1,492 |",
                                             "error paths",
                                             "`ET_LOG_ENABLED`",
                                             "<summary>Totals<",
                                             "<summary>By operator<"};
  REQUIRE(sections.size() == expected.size());
  for (std::size_t i = 0; i < sections.size(); ++i) {
    CHECK_MESSAGE(has(sections[i], expected[i]), sections[i]);
    CHECK(sections[i].ends_with("\n\n"));
  }
  CHECK(has(sections[0], "500 bytes too much\n> - **+1,500** error paths"));
}

TEST_CASE("a region has a delta only where both builds tell of their regions") {
  Report report = growth();
  report.new_build.regions = {{"FLASH", 0, 1000, 400}};
  CHECK(has(render_markdown(report), "| `FLASH` | 400 | 1,000 | 600 | 40.0% |\n"));
  report.old_build->regions = {{"FLASH", 0, 1000, 300}};
  CHECK(has(render_markdown(report), "| `FLASH` | 400 | 1,000 | 600 | 40.0% | +100 |\n"));
}

TEST_CASE("rows past the top are summed, so that the table adds up") {
  const std::string text = render_markdown(growth(), 1);
  CHECK(has(text, "| `add` | 100 | 1,100 | +1,000 |\n| 2 other rows | 1,900 | 2,400 | +500 |\n"));
}

TEST_CASE("a plain sentence stays as it is") {
  const std::string sentence =
      "412 log-and-abort blocks (+31,900 code, 10.6%) on x86-64; it's \"so\".";
  CHECK(markdown_text(sentence) == sentence);
}

TEST_CASE("names in a sentence become code") {
  CHECK(markdown_text("calls f<int, long>(a, b), then (aten::add.out).") ==
        "calls `f<int, long>(a, b)`, then (`aten::add.out`).");
  CHECK(markdown_text("new: (anonymous namespace)::x (+4)") ==
        "new: `(anonymous namespace)::x` (+4)");
  CHECK(markdown_text("Use `if constexpr`.") == "Use `if constexpr`.");
}

TEST_CASE("mentions, references, links and HTML become code") {
  for (const std::string word :
       {"@all", "#12", "!12", "~bug", "%1", "GH-12", "a@b.org", "www.b.org", "https://b.org",
        "[a](b)", "![a](b)", "<img>", "&lt", "*a*", "$a$", "/close", "0123abc"}) {
    CHECK(markdown_text("see " + word) == "see `" + word + "`");
  }
}

TEST_CASE("a name cannot end its code span, its cell or its line") {
  CHECK(markdown_code("a` @all `b") == "`` a` @all `b ``");
  CHECK(markdown_code("a```b") == "`` a`\\x60`b ``");
  CHECK(markdown_code("a\n# b") == "`a\\x0a# b`");
  CHECK(markdown_row({markdown_code("a|b"), markdown_code("a\\|b")}) ==
        "| `a\\|b` | `a\\x5c\\|b` |\n");
}

}  // namespace
}  // namespace sizediff

#include "report/text/text.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "report/text/table.h"
#include "support/text.h"

namespace sizediff {
namespace {

using test::lines_of;

Report busy_report(unsigned seed = 1) {
  std::mt19937 random(seed);
  Report report;
  report.old_build = {"a.elf", {}, {2000, 16}};
  report.new_build = {"b.elf", {}, {3500, 16}};
  report.by = {Dimension::Archive, Dimension::Object, Dimension::Symbol};
  for (int i = 0; i < 300; ++i) {
    const std::string symbol = fmt::format("ns::f{}<{}>(int)", i, std::string(random() % 200, 'T'));
    const auto size = static_cast<std::int64_t>(random() % 900);
    report.rows.push_back(
        {{fmt::format("lib{}.a", random() % 9), fmt::format("o{}.o", random() % 5), symbol},
         size,
         i % 3 == 0 ? size : static_cast<std::int64_t>(random() % 900)});
  }
  report.delta = 1500;
  report.findings = {{FindingKind::ErrorPaths, 1500, "error paths: " + std::string(150, 'x')}};
  report.diagnoses = {{"logging-differs", "Logging is on.", "Turn it off."}};
  return report;
}

TEST_CASE("the text fits a screen and the terminal's width") {
  for (const std::size_t width : {50, 80, 132}) {
    const std::vector<std::string> lines = lines_of(render_text(busy_report(), {width}));
    CHECK(lines.size() <= 40);
    CHECK(lines.size() >= 35);
    for (const std::string& line : lines) CHECK(line.size() <= width);
  }
}

TEST_CASE("a flag that is longer than a line stays whole") {
  const std::string flag = "-Wl,--wrap=" + std::string(100, 'x');
  CHECK(paragraph("Link with " + flag + " too.", {40}) == "Link with\n" + flag + "\ntoo.\n");
}

TEST_CASE("each level of the table sums to the line above it, however much is folded") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const auto top = seed % 4 == 3 ? std::nullopt : std::optional<std::size_t>(seed % 4);
    const std::vector<std::string> lines = lines_of(text_table(busy_report(seed), {}, top, 20));
    const auto level = [&](std::size_t i) { return lines[i].find_first_not_of(' '); };
    const auto delta = [&](std::size_t i) {
      std::string figure = lines[i].substr(lines[i].rfind(' '));
      std::erase(figure, ',');
      return std::stoll(figure);
    };
    const auto sum_from = [&](std::size_t first) {
      std::int64_t sum = 0;
      for (std::size_t i = first; i + 1 < lines.size() && level(i) >= level(first); ++i) {
        if (level(i) == level(first)) sum += delta(i);
      }
      return sum;
    };
    std::int64_t whole = 0;
    for (const Row& row : busy_report(seed).rows) whole += row.new_size - row.old_size;
    CHECK(sum_from(1) == whole);
    CHECK(delta(lines.size() - 1) == whole);
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
      if (level(i + 1) > level(i)) CHECK(sum_from(i + 1) == delta(i));
    }
  }
}

TEST_CASE("an overflow comes first, then a broken budget, the regions, the totals and why") {
  Report report = busy_report();
  report.old_build->regions = {{"FLASH", 0, 65536, 32768}};
  report.new_build.regions = {{"FLASH", 0, 65536, 67028}};
  report.budgets = {
      {"load", BudgetResult::Kind::Growth, BudgetResult::Status::Exceeded, 1, 2, "load grew."}};
  const std::string text = render_text(report);
  CHECK(text.starts_with("FLASH is over by 1,492 bytes\nOver budget: load grew.\n"));
  std::size_t place = 0;
  for (const char* part : {"32,768  67,028  +34,260  65,536  -1,492  50.0% -> 102.3%", "+75.0%",
                           "Why it grew", "Likely causes", "archive > object > symbol"}) {
    CAPTURE(part);
    place = text.find(part, place);
    REQUIRE(place != std::string::npos);
  }
}

// With each run of blanks as one.
std::string line_of(const std::string& text, std::string_view start) {
  for (std::string line : lines_of(text)) {
    if (!line.starts_with(start)) continue;
    const auto blanks = [](char a, char b) { return a == ' ' && b == ' '; };
    line.erase(std::unique(line.begin(), line.end(), blanks), line.end());
    return line;
  }
  return "";
}

TEST_CASE("regions that only one build tells of show no change") {
  Report report = busy_report();
  report.new_build.regions = {{"FLASH", 0, 1000, 400}};
  CHECK(line_of(render_text(report), "FLASH") == "FLASH - 400 - 1,000 600 40.0%");
  std::swap(*report.old_build, report.new_build);
  CHECK(line_of(render_text(report), "FLASH") == "");
}

TEST_CASE("a region that comes or goes beside others changes by all that it holds") {
  Report report = busy_report();
  report.old_build->regions = {{"FLASH", 0, 1000, 400}, {"ITCM", 2000, 100, 30}};
  report.new_build.regions = {{"FLASH", 0, 1000, 400}, {"SRAM2", 4000, 100, 50}};
  const std::string text = render_text(report);
  CHECK(line_of(text, "SRAM2") == "SRAM2 0 50 +50 100 50 0.0% -> 50.0%");
  CHECK(line_of(text, "ITCM") == "ITCM 30 0 -30");
}

TEST_CASE("a region that starts where a lost one did is that one, in one line") {
  Report report = busy_report();
  report.old_build->regions = {{"LOAD", 0, 1000, 400}, {"FLASH", 0, 1000, 300}};
  report.new_build.regions = {{"IMAGE", 0, 1000, 440}, {"ROM", 0, 1000, 310}};
  const std::string text = render_text(report);
  CHECK(line_of(text, "IMAGE") == "IMAGE (was LOAD) 400 440 +40 1,000 560 40.0% -> 44.0%");
  CHECK(line_of(text, "ROM") == "ROM (was FLASH) 300 310 +10 1,000 690 30.0% -> 31.0%");
  CHECK(line_of(text, "FLASH") == "");
}

TEST_CASE("the stripped total says how much of its change is page rounding") {
  const auto text_for = [](std::int64_t delta, std::int64_t rounding, std::size_t width = 100) {
    Report report = busy_report();
    report.old_build->totals[3] = 100'000;
    report.old_build->paging = Paging{4096, 5000};
    report.new_build.totals[3] = 100'000 + delta;
    report.new_build.paging = Paging{4096, 5000 + rounding};
    return render_text(report, {width});
  };
  const auto line = [&](std::int64_t delta, std::int64_t rounding) {
    return line_of(text_for(delta, rounding), "stripped");
  };
  CHECK(line(65536, 1766).ends_with("+65.5% exactly 16 pages: 1,766 of it is page rounding"));
  CHECK(line(-4096, -96).ends_with("-4.1% exactly 1 page: 96 of it is page rounding"));
  CHECK(line(8192, -1000).ends_with("+8.2% exactly 2 pages: +9,192 without page rounding"));
  CHECK(line(0, -300).ends_with(" 0 +300 without page rounding"));
  CHECK(line(0, 0).ends_with(" 0"));
  CHECK(line(1000, 8).ends_with("+1.0%"));
  CHECK(line_of(text_for(4096, 96, 60), "  exactly").ends_with("96 of it is page rounding"));
}

TEST_CASE("where the screen is short, minor findings give way and the largest does not") {
  Report report = busy_report();
  std::string examples;
  for (int i = 0; i < 20; ++i) examples += "some_name (+1), ";
  report.findings.assign(8, {FindingKind::Resized, 20, "20 symbols grew: " + examples + "last"});
  report.findings[0].delta = 1360;
  const auto whole_findings = [](const std::string& text) {
    const std::vector<std::string> lines = lines_of(text);
    return std::count_if(lines.begin(), lines.end(),
                         [](const auto& it) { return it.ends_with("last"); });
  };
  CHECK(lines_of(render_text(report)).size() <= 40);
  CHECK(whole_findings(render_text(report, {30})) == 1);
  CHECK(whole_findings(render_text(report, {}, 5)) == 8);
}

TEST_CASE("several large findings and causes fit a screen, and the deltas still add up") {
  const auto words = [](int count) {
    std::string text = "first clause of it: ";
    for (int i = 0; i < count; ++i) text += "some words ";
    return text + "last";
  };
  Report report = busy_report();
  report.old_build->totals = report.new_build.totals = {1, 1, 1, 1};
  report.new_build.processor = "x86-64";
  report.findings = {{FindingKind::ErrorPaths, 900, words(24) + " of the largest"},
                     {FindingKind::Duplicates, 400, words(20)},
                     {FindingKind::SymbolsAdded, 30, words(20)},
                     {FindingKind::Resized, -500, words(20)},
                     {FindingKind::Layout, -10, words(2)}};
  report.diagnoses.assign(4, {"logging-differs", words(15), "Turn it off."});
  for (const std::size_t width : {80, 100}) {
    const std::string text = render_text(report, {width});
    INFO(text);
    CHECK(lines_of(text).size() <= 40);
    CHECK(line_of(text, "   +20") == " +20 the rest: symbols-added (+30) and layout (-10)");
    for (const char* part : {"+900", "+400", "-500", "largest\n"}) {
      CHECK(text.find(part) != std::string::npos);
    }
  }
}

TEST_CASE("control characters in any name never reach the terminal") {
  const std::string hostile = "a\x1b[2J\x07\r\n\xc2\x9b";
  Report report = busy_report();
  report.new_build.processor = report.findings[0].summary = report.diagnoses[0].advice = hostile;
  report.new_build.regions = {{hostile, 0, 1, 2}};
  report.rows = {{{hostile, hostile + std::string(300, 'x'), hostile}, 1, 2}};
  report.filters = {hostile};
  report.renamed_archives = {{hostile, hostile}};
  report.accepted = hostile;
  for (const char c : render_text(report)) REQUIRE((c == '\n' || (c >= ' ' && c <= '~')));
}

}  // namespace
}  // namespace sizediff

#include "report/make_report.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>

#include "report/json/json.h"
#include "report/markdown/markdown.h"
#include "report/text/text.h"
#include "sizediff/error.h"
#include "support/ledger_builder.h"
#include "support/text.h"

namespace sizediff::test {
namespace {

using Sizes = std::map<std::vector<std::string>, std::int64_t>;

// Builds from one seed share most of their owners; `variant` drops, resizes and relabels some.
Ledger random_build(unsigned seed, unsigned variant) {
  std::mt19937 changes(seed * 16 + variant);
  LedgerBuilder build;
  build.object("main.o").function("main", 1).code(10).last_owner().root = Root::Entry;
  for (unsigned i = 0; i < 40; ++i) {
    std::mt19937 random(seed * 1000 + i);
    const auto pick = [&](unsigned count) {
      const auto usual = random() % count;
      return static_cast<unsigned>(changes() % 12 == 0 ? changes() % count : usual);
    };
    const auto labels = [&] {
      const char* ops[] = {"", "", "[shared]", "add", "mul", "mm", "rare"};
      const char* dtypes[] = {"", "", "[shared]", "float32", "int8", "float32+int8", "bool"};
      return Labels{ops[pick(7)], dtypes[pick(7)], pick(5) == 0 ? Role::Error : Role::None};
    };
    if (changes() % 8 == 0) continue;
    if (i % 5 == 0) build.object(fmt::format("lib{}.a(o{}.o)", i % 2, i));
    const auto kind = static_cast<OwnerKind>(pick(7));
    const bool named = kind != OwnerKind::Constant && kind < OwnerKind::Leftover && pick(6) != 0;
    build.owner(kind, named ? fmt::format("s{}", pick(30)) : "").last_owner().fingerprint =
        pick(40);
    for (unsigned pieces = 1 + pick(3); pieces > 0; --pieces) {
      build.piece(static_cast<Content>(pick(8)), 4 + 4 * pick(20), labels());
      if (pick(8) == 0) build.copy_of("main");
      if (pick(4) == 0) build.calls("main");
    }
  }
  return build.finish();
}

Sizes column(const Report& report, std::int64_t Row::*field) {
  Sizes sizes;
  for (const Row& row : report.rows) {
    if (row.*field != 0) sizes[row.labels] = row.*field;
  }
  return sizes;
}

std::int64_t sum(const Sizes& sizes) {
  std::int64_t whole = 0;
  for (const auto& [labels, size] : sizes) whole += size;
  return whole;
}

std::int64_t sum(const std::vector<Finding>& findings) {
  std::int64_t whole = 0;
  for (const Finding& finding : findings) whole += finding.delta;
  return whole;
}

TEST_CASE("in any view of any two builds, rows and findings sum to the totals") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Ledger before = random_build(seed, 0);
    const Ledger after = random_build(seed, 1);
    const Comparison comparison = compare(before, after);
    const View view = {
        seed % 5 == 0 ? Measure::Ram : Measure::Load,
        {static_cast<Dimension>(seed % 7), static_cast<Dimension>(7 + seed / 7 % 7)}};
    const Report report = make_report(comparison, view);
    CHECK(sum(column(report, &Row::old_size)) == total(before, view.measure));
    CHECK(column(report, &Row::new_size) == column(make_report(after, view), &Row::new_size));
    CHECK(report.delta == *total(after, view.measure) - *total(before, view.measure));
    CHECK(sum(report.findings) == report.delta);
    CHECK(sum(column(report, &Row::moved)) == 0);
    CHECK(to_json(report_from_json(to_json(report), "r.json")) == to_json(report));

    const Report part = make_report(comparison, {Measure::Load, {}, {parse_filter("operator=m*")}});
    CHECK(sum(part.findings) == part.delta);
    for (const Row& row : part.rows) CHECK(row.labels[0][0] == 'm');
  }
}

TEST_CASE("swapping two builds turns each finding into its opposite") {
  const auto opposite = [](FindingKind kind) {
    std::string name(kFindingKindNames[static_cast<std::size_t>(kind)]);
    const std::string stem = name.substr(0, name.find('-'));
    return name.ends_with("-added")     ? stem + "-removed"
           : name.ends_with("-removed") ? stem + "-added"
                                        : name;
  };
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const Ledger one = random_build(seed, 0);
    const Ledger other = random_build(seed, 1);
    std::map<std::string, std::int64_t> forth;
    std::map<std::string, std::int64_t> back;
    for (const Finding& finding : find_changes(compare(one, other), Measure::Load)) {
      forth[std::string(kFindingKindNames[static_cast<std::size_t>(finding.kind)])] = finding.delta;
    }
    for (const Finding& finding : find_changes(compare(other, one), Measure::Load)) {
      back[opposite(finding.kind)] = -finding.delta;
    }
    CHECK(forth == back);
  }
}

TEST_CASE("any build compared with itself shows nothing") {
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    const Ledger build = random_build(seed, 0);
    const Report report =
        make_report(compare(build, build),
                    {Measure::Load, {Dimension::Object, Dimension::Symbol, Dimension::Dtype}});
    CHECK(report.findings.empty());
    CHECK(column(report, &Row::old_size) == column(report, &Row::new_size));
    CHECK(column(report, &Row::moved).empty());
    CHECK(render_text(report).ends_with("No change in load.\n"));
  }
}

TEST_CASE("a helper that gains a second user moves, and only its growth is a change") {
  const Ledger before = LedgerBuilder()
                            .function("add")
                            .code(7, {"add"})
                            .function("helper")
                            .code(500, {"add"})
                            .finish();
  const Ledger after = LedgerBuilder()
                           .function("add")
                           .code(7, {"add"})
                           .function("helper")
                           .code(520, {"[shared]"})
                           .finish();
  const Comparison comparison = compare(before, after);
  const Report report = make_report(comparison, {Measure::Load, {Dimension::Operator}});
  CHECK(column(report, &Row::moved) == Sizes{{{"add"}, -500}, {{"[shared]"}, 500}});

  const Report part = make_report(comparison, {Measure::Load, {}, {parse_filter("operator=add")}});
  CHECK(part.delta == -500);
  REQUIRE(part.findings.size() == 1);
  CHECK(part.findings[0].kind == FindingKind::Other);
}

TEST_CASE("filters on one dimension add up, and those on several narrow") {
  LedgerBuilder build;
  build.function("f").code(1, {"add", "int8"}).code(2, {"add", "bool"}).code(4, {"mul", "int8"});
  const Ledger ledger = build.code(8, {"mm", "int8"}).finish();
  View view;
  for (const char* text : {"operator=add", "operator=mul", "dtype=int?"}) {
    view.filters.push_back(parse_filter(text));
  }
  CHECK(sum(column(make_report(ledger, view), &Row::new_size)) == 5);
  view.filters = {parse_filter("operator=ad")};
  CHECK(make_report(ledger, view).warnings.size() == 1);
}

TEST_CASE("a renamed archive is one row, and a filter finds it by either name") {
  const Ledger before = LedgerBuilder().object("libold.a(x.o)").function("x").code(10).finish();
  const Ledger after = LedgerBuilder().object("libnew.a(x.o)").function("x").code(14).finish();
  for (const char* filter : {"archive=libold.a", "archive=libnew.a"}) {
    const Report report =
        make_report(compare(before, after), {Measure::Load, {}, {parse_filter(filter)}});
    CHECK(column(report, &Row::old_size) == Sizes{{{"libnew.a", "libnew.a(x.o)", "x"}, 10}});
    CHECK(report.delta == 4);
    CHECK(report.renamed_archives.at(0).old_label == "libold.a");
  }
}

Ledger firmware_with(std::uint32_t model) {
  LedgerBuilder build;
  build.object("conv.o").function("conv").code(100, {"CONV_2D", "int8"});
  build.object("build/src/model.o").owner(OwnerKind::Variable, "model").piece(Content::Data, model);
  build.owner(OwnerKind::Variable, "arena").piece(Content::Zero, 7000);
  build.object("/opt/gcc/lib/thumb/v6-m/nofp/libc.a(printf.o)").function("printf").code(5000);
  for (int i = 0; i < 600; ++i) build.function(fmt::format("small{}", i)).code(2);
  return build.finish();
}

TEST_CASE("the default table divides what has no operator by library and symbol") {
  const Ledger before = firmware_with(30'000);
  const Report shown = make_report(before, {});
  std::int64_t whole = 0;
  for (const Row& row : shown.without_operator) whole += row.new_size;
  CHECK(whole == 30'000 + 5000 + 600 * 2);
  const std::string text = render_text(report_from_json(to_json(shown), "r.json"));
  INFO(text);
  CHECK((has(text, "\n  model.o ") && has(text, "\n    model ")));
  CHECK((has(text, "\n  libc.a ") && has(text, "\n    printf ")));
  CHECK(has(render_markdown(shown), "| `model.o` | `model` (30,000) | 30,000 |"));
  CHECK(has(render_text(make_report(before, {Measure::Ram})), "\n  arena "));

  const Ledger after = firmware_with(34'000);
  const Report compared = make_report(compare(before, after), {});
  CHECK(has(render_text(compared), "\n    model "));
  CHECK(has(render_markdown(compared), "| `model.o` | `model` (+4,000) | 30,000 | 34,000 |"));
}

TEST_CASE("a table shows of a path what tells it apart, and a filter finds it by that") {
  LedgerBuilder build;
  for (const char* path : {"/opt/13.3/lib/nofp/libc.a", "/opt/14.1/lib/nofp/libc.a",
                           "C:\\sdk\\hard\\libm.a", "C:\\sdk\\soft\\libm.a", "/opt/libgcc.a"}) {
    build.object(std::string(path) + "(x.o)").function(path).code(10);
  }
  const Ledger ledger = build.finish();
  const std::string text = render_text(make_report(ledger, {Measure::Load, {Dimension::Archive}}));
  for (const char* line : {"\n13.3/.../libc.a ", "\n14.1/.../libc.a ", "\nhard\\libm.a ",
                           "\nsoft\\libm.a ", "\nlibgcc.a "}) {
    CHECK_MESSAGE(has(text, line), text);
  }
  CHECK(make_report(ledger, {Measure::Load, {}, {parse_filter("archive=libc.a")}}).rows.size() ==
        2);
}

TEST_CASE("a measure that the input cannot give is refused") {
  Ledger archive = LedgerBuilder("libx.a").finish();
  archive.provenance.kind = BuildKind::Archive;
  CHECK_THROWS_WITH_AS(
      make_report(archive, {Measure::Stripped}),
      "libx.a cannot give the measure 'stripped', being an archive. It gives load, ram and file.",
      Error);
}

}  // namespace
}  // namespace sizediff::test

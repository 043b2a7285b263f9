#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

constexpr const char* kViews[] = {"operator,dtype",
                                  "instantiation,role,content",
                                  "archive,object,symbol",
                                  "namespace,template",
                                  "source",
                                  "region,section"};

Json totals_by_binutils(const Workspace& workspace, const std::string& elf) {
  std::istringstream figures(workspace.must_run(
      fmt::format("size {0} | awk 'NR == 2 {{print $1 + $2, $2 + $3}}'; stat -c %s {0}; "
                  "strip -o stripped {0}; stat -c %s stripped",
                  shell_quoted(elf))));
  Json totals = {{"download", nullptr}};
  for (const char* measure : {"load", "ram", "file", "stripped"}) {
    std::int64_t bytes = 0;
    figures >> bytes;
    totals[measure] = bytes;
  }
  return totals;
}

std::int64_t sum_of(const Json& items, const char* key) {
  std::int64_t sum = 0;
  for (const Json& item : items) sum += item[key].get<std::int64_t>();
  return sum;
}

void check_no_change(const Json& report) {
  CHECK(report["delta"] == 0);
  CHECK(report["findings"] == Json::array());
  for (const Json& row : report["rows"]) {
    if (row["delta"] != 0 || row["moved"] != 0) FAIL(row.dump());
  }
}

TEST_CASE("totals are those of size, stat and strip, and every view and the findings sum to them") {
  const Workspace workspace;
  const std::string before = op_selective_fixture().elf;
  const std::string after = dtype_selective_fixture().elf;
  const Json old_totals = totals_by_binutils(workspace, before);
  const Json new_totals = totals_by_binutils(workspace, after);
  for (const std::string measure : {"load", "ram", "file", "stripped"}) {
    const std::int64_t delta =
        new_totals[measure].get<std::int64_t>() - old_totals[measure].get<std::int64_t>();
    for (const char* by : kViews) {
      const std::string view = fmt::format(" --measure {} --by {}", measure, by);
      CAPTURE(view);
      const Json report = workspace.report(shell_quoted(before) + " " + shell_quoted(after) + view);
      CHECK(report["old"]["totals"] == old_totals);
      CHECK(report["new"]["totals"] == new_totals);
      CHECK(report["delta"] == delta);
      CHECK(sum_of(report["rows"], "old") == old_totals[measure]);
      CHECK(sum_of(report["rows"], "new") == new_totals[measure]);
      CHECK(sum_of(report["rows"], "moved") == 0);
      CHECK(sum_of(report["findings"], "delta") == delta);
    }
    const Json shown = workspace.report("show " + shell_quoted(after) + " --measure " + measure);
    CHECK(shown["build"]["totals"] == new_totals);
    CHECK(sum_of(shown["rows"], "bytes") == new_totals[measure]);
  }
}

TEST_CASE("a filter narrows the rows, the findings and the delta, and leaves the totals whole") {
  const Workspace workspace;
  const std::string pair = shell_quoted(op_selective_fixture().elf) + " " +
                           shell_quoted(dtype_selective_fixture().elf) + " --by operator";
  const Json whole = workspace.report(pair);
  const Json part = workspace.report(pair + " --filter 'operator=*add.out'");
  REQUIRE(part["rows"].size() == 1);
  CHECK(std::count(whole["rows"].begin(), whole["rows"].end(), part["rows"][0]) == 1);
  CHECK(part["delta"] == part["rows"][0]["delta"]);
  CHECK(sum_of(part["findings"], "delta") == part["delta"]);
  CHECK(part["new"]["totals"] == whole["new"]["totals"]);
}

TEST_CASE("a build shows nothing against itself, its map, or a copy with less detail") {
  const Workspace workspace;
  const FixtureBuild build = build_fixture("OPERATORS='add.out relu.out' CXXFLAGS=-g");
  workspace.must_run(
      fmt::format("cp {} a.elf; cp {} a.map; cp a.elf unmapped; strip -g -o plain.elf a.elf; cp "
                  "a.map plain.map;"
                  "strip -o bare a.elf; cp bare mapped.elf; cp a.map mapped.map",
                  shell_quoted(build.elf), shell_quoted(build.map)));
  for (const std::string other :
       {"a.elf", "a.map", "unmapped", "plain.elf", "bare", "mapped.elf"}) {
    CAPTURE(other);
    const Json report =
        workspace.report("a.elf " + other + " --by operator,dtype,role,source,object,symbol");
    check_no_change(report);
    CHECK(report["diagnoses"] == Json::array());
    CHECK(report["warnings"].empty() == (other == "a.elf"));
  }
  check_no_change(workspace.report("bare bare --measure file --by symbol"));
}

}  // namespace
}  // namespace sizediff::test

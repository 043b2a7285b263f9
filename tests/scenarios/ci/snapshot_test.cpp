#include <doctest/doctest.h>
#include <fmt/format.h>

#include "firmware.h"
#include "support/fixture.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

using Json = nlohmann::json;

// old.elf and new.elf with their maps and snapshots, and new.elf's poorer forms in folders.
const Workspace& demo() {
  static const Workspace kFolder;
  [[maybe_unused]] static const std::string kMade = kFolder.must_run(fmt::format(
      "cp {} old.elf && cp {} old.map && cp {} new.elf && cp {} new.map && "
      "sizediff snapshot old.elf -o old.snapshot && sizediff snapshot new.elf -o new.snapshot && "
      "mkdir no-map stripped bare && cp new.elf no-map && cp new.map stripped && "
      "strip new.elf -o stripped/new.elf && cp stripped/new.elf bare",
      op_selective_fixture().elf, op_selective_fixture().map, dtype_selective_fixture().elf,
      dtype_selective_fixture().map));
  return kFolder;
}

// The report without what names the files.
Json substance(const std::string& arguments) {
  Json report = demo().report(arguments);
  report.erase("warnings");
  for (const char* side : {"old", "new", "build"}) {
    if (report.contains(side)) report[side].erase("path");
  }
  return report;
}

// `arguments` has {0} for the extension of the builds that are snapshots in one of two runs.
void check_same_report(const std::string& arguments) {
  const Json differences = Json::diff(substance(fmt::format(fmt::runtime(arguments), "elf")),
                                      substance(fmt::format(fmt::runtime(arguments), "snapshot")));
  CHECK_MESSAGE(differences.empty(), arguments, ": ", differences.dump().substr(0, 500));
}

TEST_CASE("a snapshot gives the rows, findings and diagnoses of its build") {
  REQUIRE_FALSE(substance("old.snapshot new.snapshot")["diagnoses"].empty());
  check_same_report("old.{0} new.elf");
  check_same_report("old.{0} new.{0} --by instantiation,role,content,symbol,source,object,section");
  check_same_report("old.elf new.{0} --measure stripped --by archive,template,namespace");
  check_same_report("show new.{0} --measure ram");
}

TEST_CASE("a snapshot answers why and selection as its build does") {
  check_same_report("why new.{0} aten::add.out");
  check_same_report("why new.{0} libexecutorch_core.a");
  check_same_report("selection old.{0} " + source_path("fixtures/selected_operators.yaml"));
}

TEST_CASE("a snapshot is compared with a poorer build as its own build would be") {
  for (const char* other :
       {"new.map", "new.elf --quick", "no-map/new.elf", "stripped/new.elf", "bare/new.elf",
        "no-map/new.elf --quick", "stripped/new.elf --quick", "bare/new.elf --quick"}) {
    check_same_report(fmt::format("old.{{0}} {} --by operator,dtype,symbol", other));
  }
  demo().must_run("sizediff snapshot new.elf --quick -o quick.snapshot");
  CHECK(demo().report("new.elf quick.snapshot")["findings"].empty());
  // This one holds fewer levels.
  const std::string stored = source_path("tests/snapshots/version-1.snapshot");
  CHECK(has(demo().run("sizediff " + stored + " bare/new.elf --quick").err, "labels may differ"));
}

TEST_CASE("a snapshot with debug info shows no change against its build without") {
  const FixtureBuild build = build_fixture("OPERATORS='add.out relu.out' CXXFLAGS=-g");
  demo().must_run(fmt::format(
      "sizediff snapshot {0} -o g.snapshot && strip -g {0} -o plain.elf && cp {1} plain.map",
      build.elf, build.map));
  const Json report = demo().report("g.snapshot plain.elf --by source,operator,dtype");
  REQUIRE_FALSE(report["rows"].empty());
  for (const Json& row : report["rows"]) CHECK_MESSAGE(row["delta"] == 0, row.dump());
}

TEST_CASE("a snapshot has the same bytes for any number of jobs, from any folder, and made again") {
  for (const std::string command :
       {"sizediff snapshot new.elf --jobs 1", "sizediff snapshot \"$PWD/new.elf\" --jobs 5",
        "gzip <new.snapshot | sizediff snapshot -"}) {
    CHECK_MESSAGE(demo().run(command + " -o - | cmp - new.snapshot").status == 0, command);
  }
}

TEST_CASE("a snapshot that is cut short is refused by name, and the output is left as it was") {
  const Outcome outcome = demo().run(
      "head -c 5000 old.snapshot >cut && echo kept >out.json && sizediff cut new.elf -o out.json");
  CHECK(outcome.status == 2);
  CHECK(has(outcome.err, "cut is a damaged snapshot"));
  CHECK(demo().read("out.json") == "kept\n");
}

}  // namespace
}  // namespace sizediff::test

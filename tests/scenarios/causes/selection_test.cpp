#include <fmt/format.h>

#include "scenarios/causes/rebuilds.h"
#include "support/locations.h"

namespace sizediff::test {
namespace {

const std::string kFolded = "SELECT_DTYPES=1 SHARE_HELPERS=1 FOLD_SELECTION=1";
// What fixtures/selected_operators.yaml has for the operators of small_fixture().
const std::string kSmallList =
    "aten::add.out float32 int64\naten::mul.out float32\naten::sub.out float32\naten::mm.out "
    "float32\n";

struct Result {
  int status = 0;
  nlohmann::json json;
  std::string warnings;

  // "aten::add.out int64, aten::mm.out".
  std::string list(const std::string& key) const {
    std::string text;
    for (const nlohmann::json& entry : json[key]) {
      text += (text.empty() ? "" : ", ") + entry["operator"].get<std::string>();
      if (!entry["dtype"].is_null()) text += " " + entry["dtype"].get<std::string>();
    }
    return text;
  }
};

Result check(const std::string& build, const std::string& list) {
  const Workspace work;
  work.write("list", list);
  const Outcome outcome =
      work.run("sizediff selection " + shell_quoted(build) + " list --format json");
  INFO(outcome.err);
  REQUIRE(outcome.status < 2);
  return {outcome.status, nlohmann::json::parse(outcome.out), outcome.err};
}

std::string model_list() {
  return Workspace().read(source_path("fixtures/selected_operators.yaml"));
}

}  // namespace

TEST_CASE("the saving that selection promises is what a folded rebuild saves") {
  const Workspace work;
  const Result result = check(op_selective_fixture().elf, model_list());
  CHECK(result.status == 0);
  check_near_rebuild(result.json["saving"], work, op_selective_fixture().elf,
                     build_fixture(kFolded).elf);
  std::int64_t sum = 0;
  std::int64_t last = INT64_MAX;
  for (const nlohmann::json& entry : result.json["unneeded"]) {
    CHECK(entry["bytes"] <= std::exchange(last, entry["bytes"]));
    sum += last;
  }
  CHECK(sum == result.json["saving"]);
  CHECK(mentions(result.list("unneeded"), "aten::mm.out float64"));
  CHECK(!mentions(result.list("unneeded"), "aten::mm.out float32"));

  const FixtureBuild quiet = small_fixture("LOGGING=0");
  check_near_rebuild(check(quiet.elf, kSmallList).json["saving"], work, quiet.elf,
                     small_fixture(kFolded + " LOGGING=0").elf);
}

TEST_CASE("the instances that a shared library exports go with the cases that use them") {
  const std::string library = small_fixture("CXXFLAGS=-fPIC", "LDFLAGS=-shared").elf;
  check_near_rebuild(check(library, kSmallList).json["saving"], Workspace(), library,
                     small_fixture(kFolded + " CXXFLAGS=-fPIC", "LDFLAGS=-shared").elf);
}

TEST_CASE("a stripped build's saving allows for the reports of dropped cases only if it logs") {
  for (const std::string settings : {"", " LOGGING=0"}) {
    INFO(settings);
    const Workspace work;
    work.must_run("strip -o bare " + shell_quoted(small_fixture(settings).elf));
    check_near_rebuild(check(work.path("bare"), kSmallList).json["saving"], work, "bare",
                       small_fixture(kFolded + settings).elf);
  }
}

TEST_CASE("the saving allows for Clang's longer reports of dropped cases") {
  if (!has_program("clang++")) return;
  const std::string build = build_fixture("COMPILER=clang").elf;
  check_near_rebuild(check(build, model_list()).json["saving"], Workspace(), build,
                     build_fixture(kFolded + " COMPILER=clang").elf);
}

TEST_CASE("a build that runs its model misses nothing and has next to nothing unneeded") {
  const FixtureBuild folded = build_fixture(kFolded);
  const Workspace work;
  work.must_run(shell_quoted(folded.elf));
  const Result result = check(folded.elf, model_list());
  CHECK(result.list("missing") == "");
  CHECK(result.json["saving"].get<std::int64_t>() < load_by_size(work, folded.elf) / 50);
  CHECK(result.list("unknown") == "");
  CHECK(result.status == 0);
  CHECK(result.json["advice"].empty());
}

TEST_CASE("an unlisted operator frees what a rebuild without it saves") {
  const Result result = check(small_fixture().elf, "add.out\nmul_out\naten::sub\n");
  CHECK(result.list("missing") == "");
  CHECK(result.json["unneeded"][0]["operator"] == "aten::mm.out");
  CHECK(result.json["unneeded"][0]["dtype"].is_null());
  check_near_rebuild(result.json["saving"], Workspace(), small_fixture().elf,
                     build_fixture("OPERATORS='add.out mul.out sub.out'").elf);
}

TEST_CASE("an absent operator and a dtype without a case are missing") {
  const Result result = check(small_fixture().elf, "aten::relu.out\naten::mm.out float32 bool\n");
  CHECK(result.status == 1);
  CHECK(result.list("missing") == "aten::relu.out, aten::mm.out bool");
  CHECK(mentions(result.warnings, "missing: aten::relu.out"));
}

TEST_CASE("a dtype that was dropped by mistake is missing, and the device does abort") {
  const std::string list =
      "operators: {aten::add.out: {}, aten::mm.out: {}}\net_kernel_metadata:\n"
      "  aten::add.out: ['v1/6;0|6;0|6;0', 'v1/4;0|4;0|4;0']\n  aten::mm.out: ['v1/6;0|6;0|6;0']\n";
  for (const std::string settings : {"", "LOGGING=0", "OPT=-O2"}) {
    INFO(settings);
    const FixtureBuild build = build_fixture(
        kFolded + " OPERATORS='add.out mm.out' DTYPES='add.out=Float,Int mm.out=Float,Long' " +
        settings);
    CHECK(Workspace().run(shell_quoted(build.elf)).status > 128);
    const Result result = check(build.elf, list);
    CHECK(result.status == 1);
    CHECK(result.list("missing") == "aten::add.out int64");
  }
}

TEST_CASE("an operator that has lost every case, and so its switch, is missing") {
  for (const std::string settings : {"", "LOGGING=0", "LOGGING=0 OPT=-O2"}) {
    INFO(settings);
    const FixtureBuild build = build_fixture(
        kFolded + " OPERATORS='add.out mm.out' DTYPES='add.out=Float,Long mm.out=Bool' " +
        settings);
    CHECK(Workspace().run(shell_quoted(build.elf)).status > 128);
    const Result result = check(build.elf, "aten::add.out float32\naten::mm.out float32\n");
    CHECK(result.list("missing") == "aten::mm.out float32");
  }
}

TEST_CASE("a check that is made at run time is worked out, with or without names and messages") {
  for (const std::string settings : {"", " LOGGING=0"}) {
    // Its header selects float32 alone for mm.out.
    const FixtureBuild build = small_fixture("SELECT_DTYPES=1 SHARE_HELPERS=1" + settings);
    const Workspace work;
    work.must_run("strip -o bare " + shell_quoted(build.elf) +
                  " && sizediff snapshot bare -o stored");
    for (const std::string& file : {build.elf, work.path("bare"), work.path("stored")}) {
      INFO(file, settings);
      const Result result = check(file, "aten::mm.out float32 float64");
      CHECK(result.status == 1);
      CHECK(result.list("missing") == "aten::mm.out float64");
      CHECK(result.list("unknown") == "");
      CHECK(check(file, "aten::mm.out float32").status == 0);
    }
  }
}

TEST_CASE("what is unknown fails, unless it is allowed") {
  const Workspace work;
  work.write("list", "aten::mm.out float32");
  const std::string command = "sizediff selection " +
                              shell_quoted(small_fixture("SELECT_DTYPES=1 SHARE_HELPERS=1").map) +
                              " list";
  const Outcome strict = work.run(command);
  CHECK(strict.status == 1);
  CHECK(mentions(strict.out, "aten::mm.out float32: "));
  CHECK(mentions(strict.out, "--allow-unknown"));
  const Outcome lenient = work.run(command + " --allow-unknown");
  CHECK(lenient.status == 0);
  CHECK(mentions(lenient.err, "warning: Unknown: aten::mm.out float32"));
}

TEST_CASE("float16 is present where it is computed as float32, whose case is then needed") {
  const Result result = check(small_fixture().elf, "aten::add.out Half\naten::mm.out float32");
  CHECK(result.list("missing") == "");
  CHECK(result.list("unknown") == "");
  CHECK(!mentions(result.list("unneeded"), "aten::add.out float32"));
  CHECK(mentions(result.list("unneeded"), "aten::add.out float64"));

  const Result folded = check(small_fixture(kFolded).elf, "aten::add.out Half");
  CHECK(folded.list("missing") == "aten::add.out float16");
}

TEST_CASE("a program in which no runtime is known can tell nothing") {
  const Result result = check("/bin/sh", "aten::add.out float32");
  CHECK(result.status == 1);
  CHECK(result.list("unknown") == "aten::add.out");
}

}  // namespace sizediff::test

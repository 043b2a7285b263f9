// Maps that other people's toolchains wrote, against the figures that they state about themselves.
#include <doctest/doctest.h>

#include <fstream>
#include <map>
#include <sstream>

#include "support/locations.h"
#include "support/workspace.h"

using namespace sizediff::test;
using nlohmann::json;

namespace {

struct Fact {
  std::string dimension;
  std::string key;
  std::int64_t bytes = 0;
};

std::map<std::string, std::vector<Fact>> facts_by_map(const std::string& path) {
  std::map<std::string, std::vector<Fact>> facts;
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line)) {
    std::istringstream fields(line);
    std::string map;
    Fact fact;
    fields >> map >> fact.dimension >> fact.key >> fact.bytes;
    facts[map].push_back(fact);
  }
  return facts;
}

// The facts name objects and archives without their folders.
bool is_named(const std::string& label, const std::string& key) {
  return label == key || label.ends_with("/" + key) || label.ends_with("(" + key + ")");
}

std::int64_t bytes_of(const json& report, const Fact& fact) {
  std::int64_t bytes = 0;
  for (const json& row : report["rows"]) {
    if (is_named(row[fact.dimension], fact.key)) bytes += row["bytes"].get<std::int64_t>();
  }
  return bytes;
}

}  // namespace

TEST_CASE("every figure that a real map states about itself is reproduced") {
  const auto path = shared_path("maps/facts.tsv");
  if (!path) return;
  const Workspace work;
  const auto facts = facts_by_map(*path);
  REQUIRE_FALSE(facts.empty());
  for (const auto& entry : facts) {
    const std::string show = "show " + shell_quoted(*shared_path("maps/" + entry.first)) +
                             " --by section,archive,object";
    const json load = work.report(show);
    const json ram = work.report(show + " --measure ram");
    INFO(entry.first);
    CHECK(load["build"]["totals"]["file"].is_null());
    CHECK(load["warnings"].dump().find("line") == std::string::npos);
    for (const Fact& fact : entry.second) {
      INFO(fact.dimension, " ", fact.key);
      if (fact.dimension.starts_with("total_")) {
        CHECK(load["build"]["totals"][fact.dimension.substr(6)] == fact.bytes);
      } else {
        // A section that stores nothing has its size in `ram`.
        const std::int64_t stored = bytes_of(load, fact);
        CHECK((stored > 0 ? stored : bytes_of(ram, fact)) == fact.bytes);
      }
    }
  }
}

TEST_CASE("an archive is charged for as much of a pool of strings as must be its own") {
  const auto map = shared_path("maps/gnu/esp32-xtensa-new.map.gz");
  if (!map) return;
  const json report = Workspace().report("show " + shell_quoted(*map) + " --by archive");
  // Espressif's tool gives 1,801, without strings. The map lists 0x180a bytes of them for it, and
  // 26,975 in all for a pool of 0x665b.
  CHECK(bytes_of(report, {"archive", "libesp_common.a"}) == 1801 + 0x180a - (26975 - 0x665b));
}

TEST_CASE("in the map of a 32-bit program, a kernel for long is one for int32") {
  const auto map = shared_path("maps/gnu/pico-tflm-hello-world-all-ops.map.gz");
  if (!map) return;
  const auto dtype_of = [&](const std::string& type) {
    return Workspace().report("show " + shell_quoted(*map) +
                              " --by dtype --filter 'symbol=*PackImpl<" + type +
                              ">*'")["rows"][0]["dtype"];
  };
  CHECK(dtype_of("long") == "int32");
  CHECK(dtype_of("long long") == "int64");
}

TEST_CASE("one program's maps from GNU ld and lld show no change") {
  const auto gnu = shared_path("maps/gnu/mips-n64-rom.map.gz");
  const auto lld = shared_path("maps/lld/mips-n64-rom.map.gz");
  if (!gnu || !lld) return;
  const json report =
      Workspace().report(shell_quoted(*gnu) + " " + shell_quoted(*lld) + " --by section");
  REQUIRE_FALSE(report["rows"].empty());
  for (const json& row : report["rows"]) CHECK(row["delta"] == 0);
}

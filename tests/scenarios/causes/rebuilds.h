// What the tests of causes share: sizes by binutils, and the kinds of a report's diagnoses.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

#include "scenarios/json_report.h"
#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {

inline void check_near_rebuild(const nlohmann::json& estimate, const Workspace& work,
                               const std::string& elf, const std::string& rebuilt) {
  const std::int64_t real = load_by_size(work, elf) - load_by_size(work, rebuilt);
  INFO("estimated ", estimate.dump(), ", and the rebuild saves ", real);
  REQUIRE(estimate.is_number());
  CHECK(real > 0);
  CHECK(std::abs(estimate.get<std::int64_t>() - real) * 10 <= real);
}

// "logging-differs rtti-differs".
inline std::string kinds_of(const nlohmann::json& report) {
  std::string kinds;
  for (const nlohmann::json& diagnosis : report["diagnoses"]) {
    kinds += (kinds.empty() ? "" : " ") + diagnosis["kind"].get<std::string>();
    CHECK(!diagnosis["evidence"].empty());
    CHECK(diagnosis["advice"] != "");
  }
  return kinds;
}

// A build of the fixture with few operators, of which three are elementwise.
inline FixtureBuild small_fixture(const std::string& settings = "",
                                  const std::string& link_settings = "") {
  return build_fixture("OPERATORS='add.out mul.out sub.out mm.out' " + settings, link_settings);
}

inline std::string pair_of(const FixtureBuild& before, const FixtureBuild& after) {
  return shell_quoted(before.elf) + " " + shell_quoted(after.elf);
}

}  // namespace sizediff::test

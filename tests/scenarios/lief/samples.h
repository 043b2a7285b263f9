// The fuzzer's Mach-O and PE seeds, in the folders macho, pe, map, archive and package.
#pragma once

#include <doctest/doctest.h>

#include <map>
#include <string>

#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {

class Samples : public Workspace {
 public:
  using Sizes = std::map<std::string, std::int64_t>;

  // They are made once, and copied for each test.
  Samples() {
    static const Workspace kOriginals;
    static const std::string kMade =
        kOriginals.must_run("mkdir macho pe map archive package && " +
                            shell_quoted(source_path("fuzz/make-other-seeds")));
    must_run("cp -r " + shell_quoted(kOriginals.path(".")) + " .");
  }

  static bool is_possible() {
    return has_program("clang++") && has_program("lld") && has_program("llvm-size");
  }

  // Checks that they add up.
  Sizes rows(const std::string& build, const std::string& by,
             const std::string& measure = "load") const {
    const nlohmann::json shown = report("show " + build + " --by " + by + " --measure " + measure);
    Sizes sizes;
    std::int64_t sum = 0;
    for (const nlohmann::json& row : shown["rows"]) {
      sizes[row[by]] += row["bytes"].get<std::int64_t>();
      sum += row["bytes"].get<std::int64_t>();
    }
    if (shown["filters"].empty()) CHECK(sum == shown["build"]["totals"][measure]);
    return sizes;
  }

  std::int64_t total(const std::string& build, const std::string& measure) const {
    std::int64_t sum = 0;
    for (const auto& [name, size] : rows(build, "section", measure)) sum += size;
    return sum;
  }

  void check_refused(const std::string& arguments, const std::string& cause) const {
    const Outcome outcome = run("sizediff " + arguments);
    INFO(arguments, ": ", outcome.err);
    CHECK(outcome.status == 2);
    CHECK(outcome.err.find(cause) != std::string::npos);
  }
};

}  // namespace sizediff::test

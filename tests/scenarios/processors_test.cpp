#include <doctest/doctest.h>

#include "support/fixture.h"
#include "support/workspace.h"

namespace sizediff::test {

TEST_CASE("a processor that cannot be decoded keeps its operators, and gets one warning") {
  if (!can_build_for("rv32")) return;
  const FixtureBuild build = build_fixture("OPERATORS=relu.out TARGET=rv32");
  const Workspace workspace;
  // 94 is Xtensa's e_machine.
  workspace.must_run("cp " + shell_quoted(build.elf) + " a.elf && cp " + shell_quoted(build.map) +
                     " a.map && printf '\\x5e' | dd of=a.elf bs=1 seek=18 conv=notrunc");
  const nlohmann::json report = workspace.report("show a.elf --by operator");
  CHECK(report["rows"].dump().find("aten::relu.out") != std::string::npos);
  REQUIRE(report["warnings"].size() == 1);
  CHECK(report["warnings"].dump().find("Xtensa") != std::string::npos);
}

TEST_CASE("RISC-V is decoded with Capstone 5; without, it keeps its operators and is told so") {
  if (!can_build_for("rv32")) return;
  const FixtureBuild build = build_fixture("OPERATORS=relu.out TARGET=rv32");
  const nlohmann::json report = Workspace().report("show --by operator " + shell_quoted(build.elf));
  CHECK(report["rows"].dump().find("aten::relu.out") != std::string::npos);
  const bool is_told = report["warnings"].dump().find("Capstone 5") != std::string::npos;
  CHECK(is_told == !is_built_to_decode("rv32"));
}

TEST_CASE("only Armv8.1-M gets the warning about Capstone's misreading") {
  if (!can_build_for("cortex-m55")) return;
  const auto warnings_for = [](const std::string& target) {
    const FixtureBuild build = build_fixture("OPERATORS=relu.out OPT=-O3 TARGET=" + target);
    return Workspace().report("show " + shell_quoted(build.elf))["warnings"];
  };
  const nlohmann::json warnings = warnings_for("cortex-m55");
  REQUIRE(warnings.size() == 1);
  CHECK(warnings.dump().find("Armv8.1-M") != std::string::npos);
  CHECK(warnings_for("cortex-m4").empty());
}

}  // namespace sizediff::test

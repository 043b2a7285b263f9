// Each build has 1,024 bytes planted at several places, each in another operator (see
// fixtures/plants.mk). At least 95% of each plant must be in its row, and under 5% in other rows.
#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <map>

#include "support/fixture.h"
#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {

inline constexpr std::int64_t kPlantSize = 1024;

struct Plant {
  // As in the fixture's source.
  std::string name;
  std::string op;
  // The dtype, instantiation, role and content of its row.
  std::string row;
};

inline const std::vector<Plant>& plants() {
  static const std::vector<Plant> all = {
      {"table_case", "relu.out", "float32 float32 compute code"},
      {"sparse_case", "_softmax.out", "bfloat16 bfloat16 compute code"},
      {"helper_case", "mul.out", "int64 int64 compute code"},
      {"nested_case", "embedding.out", "float64 float64+int32 compute code"},
      {"other_switch", "gelu.out", "[none] [none] compute code"},
      {"failing_path", "neg.out", "[none] [none] error code"},
      {"aborting_path", "mm.out", "[none] [none] error code"},
      {"message", "clamp.out", "[none] [none] error string"}};
  return all;
}

// What sizediff is given of each build.
enum class Input : std::uint8_t {
  AsLinked,
  WithoutDebugInfo,
  Stripped,
  MapAlone,
  Archive,
  Folder,
  Package
};

class PlantedPair {
 public:
  PlantedPair(std::string target, const std::string& settings,
              const std::string& link_settings = "")
      : target_(std::move(target)),
        description_(fmt::format("TARGET={} {} {}", target_, settings, link_settings)),
        logs_(settings.find("LOGGING=0") == std::string::npos) {
    std::string operators;
    for (const Plant& plant : plants()) operators += plant.op + " ";
    build_ = build_fixture(
        fmt::format("PLANTS=1 OPERATORS='{}' TARGET={} {}", operators, target_, settings),
        link_settings);
  }

  const FixtureBuild& build() const { return build_; }

  void check_linked_and_not() const {
    check();
    check(Input::Archive);
  }

  void check(Input input = Input::AsLinked) const {
    const bool by_operator = input == Input::MapAlone;
    const Workspace workspace;
    const nlohmann::json report =
        workspace.report(prepare(workspace, input) + " --by operator" +
                         (by_operator ? "" : ",dtype,instantiation,role,content"));
    std::map<std::string, std::map<std::string, std::int64_t>> deltas;
    for (const nlohmann::json& row : report["rows"]) {
      if (row["delta"] != 0)
        deltas[row["operator"]][by_operator ? "" : labels_of(row)] = row["delta"];
    }
    constexpr std::array kInputNames = {"as linked",   "without debug info",  "stripped",
                                        "maps alone",  "in a static library", "in a folder",
                                        "in a package"};
    INFO(description_, ", ", std::string(kInputNames[static_cast<int>(input)]), ": ", build_.elf);
    std::int64_t total = 0;
    for (const Plant& plant : plants()) {
      const std::int64_t planted = planted_bytes(workspace, plant);
      total += planted;
      // A map cannot tell whose a merged string is.
      if (by_operator && plant.name == "message") continue;
      // Without the registration's code, an operator has its kernel's name.
      auto rows = deltas.extract(by_operator ? kernel_of(plant.op) : "aten::" + plant.op);
      check_rows(plant.name, planted, by_operator ? "" : plant.row, rows ? rows.mapped() : Rows());
    }
    std::int64_t elsewhere = by_operator && logs_ ? -kPlantSize : 0;
    for (const auto& [op, rows] : deltas) elsewhere += magnitude(rows);
    CHECK(elsewhere * 20 < total);
  }

 private:
  using Rows = std::map<std::string, std::int64_t>;

  static std::string labels_of(const nlohmann::json& row) {
    return fmt::format("{} {} {} {}", row.value("dtype", ""), row.value("instantiation", ""),
                       row.value("role", ""), row.value("content", ""));
  }

  static std::string kernel_of(const std::string& op) {
    const std::size_t start = op.find_first_not_of('_');
    return op.substr(start, op.find('.') - start) + "_out";
  }

  static std::int64_t magnitude(const Rows& rows) {
    std::int64_t sum = 0;
    for (const auto& [labels, delta] : rows) sum += std::abs(delta);
    return sum;
  }

  static void check_rows(const std::string& name, std::int64_t planted,
                         const std::string& right_row, Rows rows) {
    if (planted == 0) return;
    const std::string all_rows = nlohmann::json(rows).dump();
    INFO(name, " should add ", planted, " to '", right_row, "' of ", all_rows);
    const std::int64_t right = rows[right_row];
    rows.erase(right_row);
    const bool lands_in_its_row =
        right * 100 >= planted * 95 && magnitude(rows) * 100 < planted * 5;
    CHECK(lands_in_its_row);
  }

  // The compiler may have copied a plant, so they are counted in its output.
  std::int64_t planted_bytes(const Workspace& workspace, const Plant& plant) const {
    if (plant.name == "message") return logs_ ? kPlantSize : 0;
    return kPlantSize *
           std::stoi(workspace.must_run(fmt::format("cat {}/*.s | grep -c 'Lplant_{}_'",
                                                    shell_quoted(build_.objects), plant.name)));
  }

  // Returns the two builds, as arguments.
  std::string prepare(const Workspace& workspace, Input input) const {
    if (input == Input::Archive) {
      // With the object that registers the kernels, and without the runtime that they call.
      workspace.must_run(
          fmt::format("for side in old:{0} new:{0}/planted; do mkdir ${{side%%:*}} && ar rcS "
                      "${{side%%:*}}/lib.a "
                      "\"${{side#*:}}\"/{{op_*,register_kernels}}.cpp.o; done",
                      shell_quoted(build_.objects)));
      return "old/lib.a new/lib.a";
    }
    const std::string stem = build_.elf.substr(0, build_.elf.rfind('.'));
    const char* option = input == Input::Stripped || input == Input::Package ? "--strip-all"
                         : input == Input::WithoutDebugInfo                  ? "--strip-debug"
                                                                             : "";
    const bool is_elf = !target_.starts_with("macos-") && !target_.starts_with("windows-");
    const std::string copy = is_elf         ? tool_prefix(target_) + "objcopy"
                             : *option != 0 ? "llvm-objcopy"
                                            : "cp";
    workspace.must_run(
        fmt::format("cp {0}.map old.map && cp {0}.planted.map new.map && "
                    "{1} {2} {0}.elf old.elf && {1} {2} {0}.planted.elf new.elf",
                    shell_quoted(stem), copy, option));
    if (input == Input::Folder || input == Input::Package) {
      // The package is a zip file in a tar file, whose stripped binary needs the map beside it.
      workspace.must_run(
          "for side in old new; do mkdir -p $side/lib && mv $side.elf $side/lib/app.elf && "
          "mv $side.map $side/lib/app.map && "
          "(cd $side && cmake -E tar cf ../app.zip --format=zip lib) && tar czf $side.tgz app.zip; "
          "done");
      return input == Input::Folder ? "old new --measure load" : "old.tgz new.tgz --measure load";
    }
    return input == Input::MapAlone ? "old.map new.map" : "old.elf new.elf";
  }

  std::string target_;
  std::string description_;
  bool logs_;
  FixtureBuild build_;
};

}  // namespace sizediff::test

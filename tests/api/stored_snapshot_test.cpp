// tests/snapshots holds a file of each format version. They are never made again: users have such
// files too. docs/snapshots.md says how to make the next.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <random>

#include "ledger/snapshot_file.h"
#include "sizediff/sizediff.h"
#include "support/locations.h"
#include "support/workspace.h"

namespace sizediff::test {
namespace {

std::string stored(std::uint32_t version) {
  return source_path(fmt::format("tests/snapshots/version-{}.snapshot", version));
}

std::int64_t bytes_of(std::vector<std::string> filters) {
  std::int64_t bytes = 0;
  for (const auto& row : show_build(stored(1), {.filters = std::move(filters)}).rows()) {
    bytes += row.new_size;
  }
  return bytes;
}

// The figures are those that size, strip, nm and the linker gave for its ELF file.
TEST_CASE("a snapshot of format version 1 is read") {
  const SizeReport report = show_build(stored(1));
  CHECK(report.new_total("load") == 4455 + 4);
  CHECK(report.new_total("ram") == 4 + 272);
  CHECK(report.new_total("file") == 14636);
  CHECK(report.new_total("stripped") == 9084);
  CHECK(nlohmann::json::parse(report.render("json"))["build"]["regions"][0]["used"] == 4460);
  CHECK(bytes_of({"section=.rodata"}) == 2431);
  CHECK(bytes_of({"symbol=*kModel", "content=data", "object=*model.cpp.o"}) == 1944);
  CHECK(bytes_of({"symbol=*relu_out(*&)", "section=.text", "operator=aten::relu.out"}) == 516);
}

TEST_CASE("a snapshot of the current format version is stored") {
  CHECK(show_build(stored(kSnapshotVersion)).new_total() > 0);
}

TEST_CASE("wrong values behind a right checksum end in a report or a refusal") {
  SnapshotColumns original = PackedSnapshot(InputFile::open(stored(kSnapshotVersion))).unpack_all();
  std::erase_if(original,
                [](const auto& column) { return column.first.find('/') != std::string::npos; });
  const Workspace folder;
  const std::string sound = folder.write("sound", pack_snapshot(original));
  std::mt19937 random(1);
  int reported = 0;
  for (int round = 0; round < 200; ++round) {
    SnapshotColumns columns = original;
    const auto column = std::next(columns.begin(), random() % columns.size());
    std::string& bytes = column->second;
    for (std::size_t changes = bytes.size() / 8 + 1; changes > 0 && !bytes.empty(); --changes) {
      bytes[random() % bytes.size()] =
          bytes[random() % bytes.size()] ^ static_cast<char>(round % 2);
    }
    INFO("round ", round, ", column ", column->first);
    const std::string changed = folder.write("changed", pack_snapshot(columns));
    try {
      const SizeReport report =
          round % 4 < 2 ? compare_builds(sound, changed) : compare_builds(changed, sound);
      std::int64_t explained = 0;
      for (const auto& finding : report.findings()) explained += finding.delta;
      CHECK(explained == report.delta());
      report.render(round % 3 == 0 ? "html" : "text");
      ++reported;
    } catch (const Error& error) {
      CHECK(std::string(error.what()).starts_with(changed));
    }
  }
  CHECK(reported > 50);
}

}  // namespace
}  // namespace sizediff::test

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "base/input_file.h"
#include "support/fatbin_files.h"
#include "support/fixture.h"
#include "support/locations.h"
#include "support/model_files.h"
#include "support/text.h"
#include "support/workspace.h"

using namespace sizediff;
using namespace sizediff::test;

namespace {

std::vector<std::string> pages() {
  std::vector<std::string> paths = {source_path("README.md")};
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") paths.push_back(entry.path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> code_blocks(const std::string& page, const std::string& language) {
  std::vector<std::string> blocks;
  bool in_fence = false;
  bool inside = false;
  for (const std::string& line : lines_of(InputFile::open(page).text())) {
    if (line.starts_with("```")) {
      in_fence = !in_fence;
      inside = in_fence && line == "```" + language;
      if (inside) blocks.emplace_back();
    } else if (inside) {
      blocks.back() += line + "\n";
    }
  }
  return blocks;
}

std::string example_file(const std::string& page, const std::string& key) {
  for (const std::string& block : code_blocks(source_path(page), "yaml")) {
    if (block.find(key) != std::string::npos) return block;
  }
  FAIL(page, " has no example with ", key);
  return {};
}

// The files that the manual's commands name, in build/demo as the walkthrough has them.
void set_up(const Workspace& workspace) {
  const auto copy = [&](const FixtureBuild& build, const std::string& name) {
    workspace.must_run(fmt::format("cp {} {}.elf && cp {} {}.map", shell_quoted(build.elf), name,
                                   shell_quoted(build.map), name));
  };
  const FixtureBuild firmware = build_fixture("TARGET=cortex-m4");
  for (const char* name : {"op_selective", "old"}) copy(op_selective_fixture(), name);
  for (const char* name : {"dtype_selective", "new"}) copy(dtype_selective_fixture(), name);
  copy(build_fixture("SELECT_DTYPES=1 FOLD_SELECTION=1 SHARE_HELPERS=1"), "mended");
  for (const char* name : {"app", "good", "failed"}) copy(firmware, name);
  workspace.must_run(
      fmt::format("cp {0}/libexecutorch_core.a . && cp libexecutorch_core.a libx.a && cp {1} . && "
                  "sizediff snapshot app.elf -o base.snapshot",
                  shell_quoted(firmware.objects),
                  shell_quoted(source_path("fixtures/selected_operators.yaml"))));
  workspace.write("model.pte",
                  pte_file({{"aten::relu", "out", {torch::kFloat32, torch::kFloat32}}}));
  workspace.write("model.ort", ort_file({{"Relu", "", 14, {onnx::kFloat32}, {onnx::kFloat32}}}));
  workspace.must_run(
      "for name in old new; do mkdir -p jni/arm64-v8a && cp $name.elf jni/arm64-v8a/libapp.so && "
      "python3 -m zipfile -c $name.aar jni && rm -r jni; done");
  workspace.write("budget.yaml", example_file("docs/budgets.md", "budgets:"));
  workspace.write("tinynet.yaml", example_file("docs/rules.md", "runtime:"));
  workspace.must_run("files=$(ls) && mkdir -p build/demo && mv $files build/demo && ln -s " +
                     shell_quoted(source_path("fixtures")));
  workspace.write("gpu.bin",
                  fatbin_of({{PlantedEntry::kCubin, 86, cubin_of({{"mul_mat_q", 512}})}}));
  workspace.must_run(R"(printf '.section .nv_fatbin,"a"\n.incbin "gpu.bin"' | as -o gpu.o && )"
                     "gcc -shared gpu.o -o build/demo/v2.so && cp build/demo/{v2,v1}.so");
}

// Whether `shown` is all of `printed`, where a line "..." stands for any number of lines.
bool is_excerpt(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] != "...") {
    return !printed.empty() && shown[0] == printed[0] &&
           is_excerpt(shown.subspan(1), printed.subspan(1));
  }
  return is_excerpt(shown.subspan(1), printed) ||
         (!printed.empty() && is_excerpt(shown, printed.subspan(1)));
}

struct Transcript {
  std::string command;
  std::vector<std::string> output;
};

// A block that starts with no command shows more of what the one before it printed.
std::vector<Transcript> transcripts_of(const std::string& page) {
  std::vector<Transcript> transcripts;
  for (const std::string& block : code_blocks(page, "console")) {
    if (!block.starts_with("$ ")) {
      REQUIRE(!transcripts.empty());
      transcripts.back().output.emplace_back("...");
    }
    for (const std::string& line : lines_of(block)) {
      if (line.starts_with("$ ")) {
        transcripts.push_back({line.substr(2)});
      } else {
        transcripts.back().output.push_back(line);
      }
    }
  }
  return transcripts;
}

}  // namespace

TEST_CASE("the manual shows what its commands print") {
  if (!can_build_for("cortex-m4")) return;
  const Workspace workspace;
  if (workspace.run("[[ $(g++ -dumpversion)-$(g++ -dumpmachine) == 12-x86_64-* ]]").status != 0) {
    return report_skipped("the manual's figures are those of GCC 12 on x86-64");
  }
  set_up(workspace);
  int checked = 0;
  for (const std::string& page : pages()) {
    CAPTURE(page);
    for (const std::string& block : code_blocks(page, "")) {
      CHECK_MESSAGE(!has(block, "$ sizediff"),
                    "a transcript is marked as console, so that it is checked");
    }
    for (const Transcript& shown : transcripts_of(page)) {
      // set_up() has made what the others make.
      if (!shown.command.starts_with("sizediff ")) continue;
      const Outcome outcome = workspace.run("cd build/demo && COLUMNS= " + shown.command);
      INFO("$ ", shown.command, "\n", outcome.out);
      CHECK(is_excerpt(shown.output, lines_of(outcome.out)));
      ++checked;
    }
  }
  CHECK(checked >= 5);
}

TEST_CASE("every sizediff command in the manual is accepted") {
  if (!can_build_for("cortex-m4")) return;
  const Workspace workspace;
  set_up(workspace);
  int commands = 0;
  for (const std::string& page : pages()) {
    for (const char* language : {"sh", "console"}) {
      for (const std::string& block : code_blocks(page, language)) {
        for (std::string line : lines_of(block)) {
          if (line.starts_with("$ ")) line.erase(0, 2);
          if (!line.starts_with("sizediff ")) continue;
          const Outcome outcome = workspace.run("cd build/demo && " + line);
          INFO(page, ": ", line, "\n", outcome.err);
          CHECK(outcome.status <= 1);
          ++commands;
        }
      }
    }
  }
  CHECK(commands >= 20);
}

TEST_CASE("the manual's links lead to files, and the README lists every page") {
  const std::regex link(R"(\]\(([^):#]+)[#)])");
  const std::string readme(InputFile::open(source_path("README.md")).text());
  for (const std::filesystem::path page : pages()) {
    const std::string text(InputFile::open(page).text());
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      INFO(page.string(), ": ", match->str(1));
      CHECK(std::filesystem::exists(page.parent_path() / match->str(1)));
    }
    if (page.filename() == "README.md") continue;
    CAPTURE(page.string());
    CHECK(readme.find("(docs/" + page.filename().string() + ")") != std::string::npos);
  }
}

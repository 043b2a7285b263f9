#include "cli/options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/prose.h"
#include "cli/output_file.h"
#include "read/map/regions.h"

namespace sizediff {
namespace {

std::optional<std::string> format_of_extension(const std::string& path) {
  static const std::map<std::string, std::string> kFormats = {
      {".txt", "text"}, {".json", "json"}, {".md", "markdown"}, {".markdown", "markdown"},
      {".csv", "csv"},  {".html", "html"}, {".htm", "html"}};
  std::string extension = std::filesystem::path(path).extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto found = kFormats.find(extension);
  if (found == kFormats.end()) return std::nullopt;
  return found->second;
}

void check_format(const std::string& format, const std::vector<std::string>& formats) {
  if (std::count(formats.begin(), formats.end(), format) > 0) return;
  fail("unknown format '{}'. This command has {}.", format, listed(formats, formats.size()));
}

}  // namespace

void add_file_options(CommandLine& line, BuildPaths& paths, const std::string& side) {
  const std::string prefix = side.empty() ? "--" : "--" + side + "-";
  const std::string whose = side.empty() ? "The" : "The " + side + " build's";
  paths.map_option = prefix + "map";
  line.option(paths.map_option, "FILE",
              whose + " linker map; default x.map or x.elf.map beside x.elf", paths.map);
  line.option(prefix + "debug-file", "FILE",
              whose + " separate debug file; default by debug link or build id", paths.debug_file);
}

void add_analysis_options(CommandLine& line, AnalysisOptions& options,
                          const std::vector<BuildPaths*>& builds) {
  line.repeated_option("--region", "NAME=ORIGIN:LENGTH",
                       "A memory region, where the map has none: FLASH=0x08000000:512K",
                       [builds](const std::string& text) {
                         for (BuildPaths* build : builds)
                           build->regions.push_back(parse_region(text));
                       });
  line.repeated_option("--rules", "FILE", "Rules for a runtime or groups of your own, in YAML",
                       [&](const std::string& path) { options.rule_files.push_back(path); });
  line.flag("--quick", "No disassembly and no DWARF", [&] { options.quick = true; });
  line.number_option("-j,--jobs", "Threads; default one per core", 1, set_job_count);
  line.flag("--timings", "Print how long each stage took", [&] { options.timings = true; });
}

void add_output_options(CommandLine& line, OutputOptions& options,
                        const std::vector<std::string>& formats) {
  line.option(
      "--format", "F",
      fmt::format("{}; default by -o's extension, else {}", fmt::join(formats, ", "), formats[0]),
      options.format);
  line.repeated_option("-o,--output", "FILE",
                       "Write here; may be repeated, and - is standard output",
                       [&](const std::string& path) { options.paths.push_back(path); });
  line.number_option("--top", "Rows to show at each level, or 0 for all; JSON always has all", 0,
                     [&](std::uint32_t count) { options.top = count; });
}

void check_output(const std::string& path, const std::vector<BuildPaths*>& builds) {
  check_writable(path);
  std::error_code ignored;
  if (is_standard_output(path) || !std::filesystem::is_regular_file(path, ignored)) return;
  for (const BuildPaths* build : builds) {
    const std::string beside = std::filesystem::path(build->path).replace_extension(".map");
    for (const std::string& input : {build->path, build->map.value_or(beside), build->path + ".map",
                                     build->debug_file.value_or("")}) {
      if (std::filesystem::equivalent(path, input, ignored)) {
        fail("{} is an input, and -o would overwrite it.", path);
      }
    }
  }
}

std::vector<Output> plan_outputs(const OutputOptions& options,
                                 const std::vector<std::string>& formats,
                                 const std::vector<BuildPaths*>& builds) {
  const std::string asked = options.format.value_or(formats[0]);
  check_format(asked, formats);
  if (options.paths.empty()) return {{"-", asked}};
  std::vector<Output> outputs;
  for (const std::string& path : options.paths) {
    // One --format cannot be meant for several files that each say what they are.
    const bool overruled = options.format && options.paths.size() == 1;
    outputs.push_back({path, overruled ? asked : format_of_extension(path).value_or(asked)});
    check_format(outputs.back().format, formats);
    check_output(path, builds);
  }
  return outputs;
}

}  // namespace sizediff

#include "cli/options.h"

#include <fmt/ranges.h>

#include "base/parallel.h"
#include "read/memory/parse_region.h"

namespace sizediff {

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

}  // namespace sizediff

// The options that several commands share. Each function declares a group, and keeps a reference to
// what it is to fill in.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.h"
#include "cli/outputs.h"
#include "read/read_build.h"

namespace sizediff {

inline constexpr const char* kBuildHelp =
    "An ELF, Mach-O or PE file, an archive, a linker map, a package, a folder or a snapshot";

// --map and --debug-file; with the side "old", --old-map and --old-debug-file.
void add_file_options(CommandLine& line, BuildPaths& paths, const std::string& side = "");

struct AnalysisOptions {
  std::vector<std::string> rule_files;
  bool quick = false;
  bool timings = false;
};

// --quick, --rules, --jobs, --timings, and --region, which goes to each of `builds`.
void add_analysis_options(CommandLine& line, AnalysisOptions& options,
                          const std::vector<BuildPaths*>& builds);

// --format, -o and --top. `formats` are those that the command has, the default first.
void add_output_options(CommandLine& line, OutputOptions& options,
                        const std::vector<std::string>& formats);

}  // namespace sizediff

#include "api/store_build.h"
#include "base/fail.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/input_watch.h"
#include "cli/options.h"
#include "cli/output_file.h"
#include "cli/progress.h"

namespace sizediff {

ExitStatus run_snapshot(CommandLine& line) {
  BuildPaths paths;
  AnalysisOptions options;
  std::vector<std::string> outputs;
  line.argument("BUILD", kBuildHelp, paths.path);
  add_file_options(line, paths);
  line.repeated_option("-o,--output", "FILE", "Write the snapshot here; - is standard output",
                       [&](const std::string& path) { outputs.push_back(path); });
  line.heading("How to analyse");
  add_analysis_options(line, options, {&paths});
  line.footer(R"(Examples:
  sizediff snapshot app.elf -o base.snapshot      on the main branch
  sizediff base.snapshot app.elf                  later, with no need to build that again
)");
  if (!line.parse()) return ExitStatus::Done;
  if (outputs.empty()) fail("say where the snapshot goes, with -o FILE.");
  Inputs inputs;
  inputs.add_build(paths);
  inputs.add_files(options.rule_files);
  for (const std::string& path : outputs) inputs.check_output(path);

  std::optional<Progress> progress(std::in_place, options.timings);
  const Rules rules = load_rules(options.rule_files);
  const StoredBuild stored = store_build(open_input(paths), rules, options.quick);
  progress.reset();
  require_inputs_unchanged();

  print_warnings(stored.warnings);
  for (const std::string& path : outputs) write_output(path, stored.snapshot);
  return ExitStatus::Done;
}

}  // namespace sizediff

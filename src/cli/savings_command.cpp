#include "cli/options.h"
#include "cli/question.h"
#include "cli/reporting.h"

namespace sizediff {

ExitStatus run_savings(CommandLine& line) {
  Request request = {.is_plan = true};
  line.argument("BUILD", kBuildHelp, request.new_build.path);
  line.optional_arguments("NEEDS", kNeedsHelp, request.needs);
  add_file_options(line, request.new_build);
  line.footer(R"(Examples:
  sizediff savings app.elf                  what could go, and the change for each
  sizediff savings app.elf model.tflite     with the operators and dtypes that it never runs
  sizediff savings app.elf --measure ram    with the largest buffers
)");
  return run_report(line, request);
}

}  // namespace sizediff

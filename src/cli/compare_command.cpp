#include "cli/options.h"
#include "cli/reporting.h"

namespace sizediff {

ExitStatus run_compare(CommandLine& line) {
  Request request;
  BuildPaths& old_build = request.old_build.emplace();
  line.argument("OLD", kBuildHelp, old_build.path);
  line.argument("NEW", "The build to compare it with", request.new_build.path);
  add_file_options(line, old_build, "old");
  add_file_options(line, request.new_build, "new");
  line.footer(R"(Examples:
  sizediff old.elf new.elf                        why it grew, and what to do
  sizediff old.elf new.elf --by symbol --filter 'operator=aten::add*'
  sizediff old.elf new.elf --measure ram --by object,symbol
  sizediff good.elf failed.map                    why the link overflowed
  sizediff old.elf new.elf -o report.html -o report.json
  sizediff base.snapshot new.elf --max-growth 4KiB

Exit status: 0 done, 1 a budget is exceeded, 2 bad usage or input.
)");
  return run_report(line, request);
}

}  // namespace sizediff

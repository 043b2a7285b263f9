#include "cli/options.h"
#include "cli/reporting.h"

namespace sizediff {

ExitStatus run_show(CommandLine& line) {
  Request request;
  line.argument("BUILD", kBuildHelp, request.new_build.path);
  add_file_options(line, request.new_build);
  line.footer(R"(Examples:
  sizediff show app.elf                           by operator and dtype, or by archive and object
  sizediff show app.elf --by symbol --filter role=error
  sizediff show firmware.map --by region,object
  sizediff show libcore.a --measure file --by content
)");
  return run_report(line, request);
}

}  // namespace sizediff

#include "cli/options.h"
#include "cli/reporting.h"

namespace sizediff {

ExitStatus run_show(CommandLine& line) {
  Request request;
  line.argument("BUILD", kBuildHelp, request.new_build.path);
  add_file_options(line, request.new_build);
  line.option("--linked-in", "PROGRAM",
              "For an archive: a program that was linked with it, or its map", request.linked_in);
  line.footer(R"(Examples:
  sizediff show app.elf                           by operator and dtype, or by archive and object
  sizediff show app.elf --by symbol --filter role=error
  sizediff show firmware.map --by region,object
  sizediff show libcore.a --measure file --by content
  sizediff show libcore.a --linked-in app.elf     from its size on disk to what app.elf pays
)");
  return run_report(line, request);
}

}  // namespace sizediff

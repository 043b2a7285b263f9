// What `sizediff OLD NEW`, `show` and `savings` have in common, which is all but their builds.
#pragma once

#include "api/analysis.h"
#include "cli/commands.h"

namespace sizediff {

// Declares the options, parses the line, analyses the builds of `request` and writes the reports.
ExitStatus run_report(CommandLine& line, Request& request);

}  // namespace sizediff

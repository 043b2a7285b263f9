// The commands. Each declares its arguments, parses them, does its work and returns the exit
// status. Bad usage or input is an Error, which main() turns into a message and status 2.
#pragma once

#include "cli/command_line.h"

namespace sizediff {

enum class ExitStatus : int { Done = 0, CheckFailed = 1, BadInput = 2, NotPosted = 3 };

ExitStatus run_compare(CommandLine& line);
ExitStatus run_show(CommandLine& line);
ExitStatus run_snapshot(CommandLine& line);
ExitStatus run_comment(CommandLine& line);

}  // namespace sizediff

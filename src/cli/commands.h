// The commands. Each declares its arguments, parses them, does its work and returns the exit
// status. Bad usage or input is an Error, which main() turns into a message and status 2.
#pragma once

#include "cli/command_line.h"

namespace sizediff {

enum class ExitStatus : int { Done = 0, CheckFailed = 1, BadInput = 2, NotPosted = 3 };

ExitStatus run_compare(CommandLine& line);
ExitStatus run_show(CommandLine& line);
ExitStatus run_why(CommandLine& line);
ExitStatus run_selection(CommandLine& line);
ExitStatus run_savings(CommandLine& line);
ExitStatus run_snapshot(CommandLine& line);
ExitStatus run_comment(CommandLine& line);

struct Command {
  const char* name;
  const char* summary;
  ExitStatus (*run)(CommandLine&);
};

// What the program does where its first word is none of the commands below.
inline constexpr Command kCompare = {"sizediff", "Explains how much a binary grew, where, and why",
                                     run_compare};

inline constexpr Command kCommands[] = {
    {"show", "Shows what one build is made of", run_show},
    {"savings", "Lists what could go from a build, and how", run_savings},
    {"why", "Says why something is in a build, and what it costs", run_why},
    {"selection", "Checks a build against a model's operators and dtypes", run_selection},
    {"snapshot", "Stores an analysed build, to stand in for it later", run_snapshot},
    {"comment", "Posts reports on a pull request or merge request", run_comment},
};

}  // namespace sizediff

// A report for a pull request or an issue. Every string of the report may be hostile.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace sizediff {

// What happened to the size, in one line without its line break.
std::string markdown_verdict(const Report& report);

// The report as whole sections, each ending in a blank line. Those that matter most come first, so
// that dropping from the end shortens it. The table of rows holds at most `top`; 0 is no limit.
std::vector<std::string> markdown_sections(const Report& report, std::size_t top = 20);

std::string render_markdown(const Report& report, std::size_t top = 20);

}  // namespace sizediff

// The parts of a text report that only a package has.
#pragma once

#include <optional>
#include <string>

#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

// Which files changed, and why the largest binaries did. Without `top` it keeps to about
// `most_lines`.
std::string package_text(const Report& report, const Terminal& terminal, const Terminal& prose,
                         std::optional<std::size_t> top, std::size_t most_lines);

}  // namespace sizediff

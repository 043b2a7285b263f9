// Findings for a terminal: each headline after its delta, and its largest items below it.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "explain/explanation.h"
#include "report/text/terminal.h"

namespace sizediff {

inline constexpr std::size_t kAnyLength = ~std::size_t{0};

// To come down to `most_lines`, the minor findings are cut to a line each, the others list fewer
// items, the minor ones are summed in one line, and then the others are cut, always from the
// smallest up. The largest keeps three items.
std::string finding_lines(std::span<const Finding> findings, const Terminal& terminal,
                          std::size_t most_lines = kAnyLength);

}  // namespace sizediff

// The terminal, and what goes to standard error.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/text/terminal.h"

namespace sizediff {

// For what is written to `path`. COLUMNS overrides the width; NO_COLOR turns colour off.
Terminal terminal_for(const std::string& path);

// Prints "sizediff: MESSAGE". Its line breaks stay; other control characters are escaped.
void print_message(std::string_view message);
void print_warnings(std::span<const std::string> warnings);

}  // namespace sizediff

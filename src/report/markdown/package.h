// The list of a package's files, in Markdown.
#pragma once

#include <cstddef>
#include <string>

#include "report/report.h"

namespace sizediff {

// Empty unless the report is on a package.
std::string markdown_files(const Report& report, std::size_t top);

}  // namespace sizediff

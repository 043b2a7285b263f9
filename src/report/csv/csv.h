// A report's rows for a spreadsheet, by RFC 4180.
#pragma once

#include <string>

#include "report/report.h"

namespace sizediff {

// Every row with its whole labels. A label that could act as a formula gets an apostrophe before
// it.
std::string render_csv(const Report& report);

}  // namespace sizediff

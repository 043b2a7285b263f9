// The formats that a report can be written in.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "api/analysis.h"
#include "report/text/terminal.h"

namespace sizediff {

struct Presentation {
  Terminal terminal;
  // From --top; 0 is no limit.
  std::optional<std::size_t> top;
};

struct ReportFormat {
  std::string_view name;
  std::string (*render)(const Analysis&, const Presentation&);
};

std::span<const ReportFormat> report_formats();

// Throws Error, with the names that exist.
const ReportFormat& report_format(std::string_view name);

}  // namespace sizediff

// What `sizediff why` prints.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/why/why.h"
#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

struct WhyReport {
  BuildSummary build;
  Measure measure = Measure::Load;
  // As given.
  std::string name;
  std::vector<Subject> matches;
  // Where there is just one match.
  std::optional<Why> why;
  std::vector<std::string> warnings;
};

std::string to_json(const WhyReport& report);

// `top` limits the lists; 0 is no limit.
std::string render_text(const WhyReport& report, const Terminal& terminal,
                        std::optional<std::size_t> top);

}  // namespace sizediff

// What `sizediff selection` prints.
#pragma once

#include <optional>
#include <string>

#include "explain/selection/selection.h"
#include "report/answers/needs_report.h"
#include "report/report.h"
#include "report/text/terminal.h"

namespace sizediff {

struct SelectionReport {
  BuildSummary build;
  Measure measure = Measure::Load;
  // With its operators named as the build's labels are.
  Needs needs;
  Selection selection;
  std::optional<Emitted> emitted;
  bool allows_unknown = false;
};

bool passes(const SelectionReport& report);

inline constexpr std::string_view kUnknownFails =
    "What is unknown fails the check. --allow-unknown lets it pass.";

std::string to_json(const SelectionReport& report);

// `top` limits the rows of what is unneeded; 0 is no limit.
std::string render_text(const SelectionReport& report, const Terminal& terminal,
                        std::optional<std::size_t> top);

// A sentence for each reason, with the operators and dtypes that it holds for.
std::vector<std::string> sentences_for(std::span<const SelectionEntry> entries);

}  // namespace sizediff

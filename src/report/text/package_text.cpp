#include "report/text/package_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/characters.h"
#include "base/prose.h"
#include "report/package/shown_files.h"
#include "report/text/findings.h"

namespace sizediff {
namespace {

constexpr std::size_t kFewestFiles = 8;
constexpr std::size_t kMostFiles = 20;
constexpr std::size_t kLinesForReason = 12;
// A reason is not begun with less room than this.
constexpr std::size_t kShortestReason = 6;

std::string files_table(const Report& report, const Terminal& terminal, std::size_t most) {
  const bool compares = report.old_build.has_value();
  const std::optional<Measure> beside = measure_beside(report);
  Grid table(1, {{files_headline(report)}, {std::string(name_of(report.measure))}});
  if (compares) table[0].push_back({"delta"});
  if (beside) table[0].push_back({std::string(name_of(*beside))});
  for (Cell& cell : table[0]) cell.ink = Ink::Strong;
  const std::vector<FileLine> lines = file_lines(report, most);
  for (const FileLine& line : lines) {
    const Ink ink = line.is_rest ? Ink::Faint : Ink::Plain;
    std::vector<Cell>& cells = table.emplace_back(1, Cell{line.label, ink});
    cells.push_back({with_commas(line.new_size), ink});
    if (compares) cells.push_back(delta_cell(line.new_size - line.old_size));
    if (beside) {
      cells.push_back(
          {compares ? with_sign(line.new_beside - line.old_beside) : with_commas(line.new_beside),
           Ink::Faint});
    }
    if (!line.note.empty()) cells.push_back({line.note, Ink::Faint});
  }
  // A path is told by its two ends.
  const std::size_t room = room_for_labels(table, terminal);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string& label = table[i + 1][0].text;
    label = printable(label);
    const std::size_t width = width_of(label);
    if (width <= room) continue;
    const std::size_t start = position_of(label, room / 2 - 1);
    label.replace(start, position_of(label, width - (room - room / 2 - 2)) - start, "...");
  }
  return aligned(table, terminal);
}

std::string reason_text(const Report& report, const Reason& reason, const Terminal& terminal,
                        std::size_t most_lines) {
  const std::int64_t delta = delta_of(*reason.findings);
  const std::string_view unit = report.measure == Measure::Download ? ", in unpacked bytes" : "";
  const std::string title =
      delta == 0 ? fmt::format("Changes in {} that cancel out", reason.label)
                 : fmt::format("Why {} {}{}", reason.label, delta > 0 ? "grew" : "shrank", unit);
  return paragraph(title, terminal, Ink::Strong) +
         finding_lines(*reason.findings, terminal, most_lines) +
         paragraph(reason.others, terminal, Ink::Plain, 2);
}

}  // namespace

std::string package_text(const Report& report, const Terminal& terminal, const Terminal& prose,
                         std::optional<std::size_t> top, std::size_t most_lines) {
  const std::vector<Reason> reasons = reasons_of(report);
  const std::string note = paragraph(targets_note(report, report.measure), prose);
  // The table has a head and two lines for the rest.
  const std::size_t taken =
      lines_in(note) + 3 + std::min<std::size_t>(reasons.size(), 2) * (kLinesForReason + 3);
  const std::size_t files = std::max(most_lines, taken + kFewestFiles) - taken;
  std::string text =
      files_table(report, terminal, top.value_or(std::min(files, kMostFiles))) + note;

  std::size_t told = 0;
  for (; told < reasons.size(); ++told) {
    const std::size_t room = std::max(most_lines, lines_in(text) + 3) - (lines_in(text) + 3);
    if (top ? *top != 0 && told == *top : told > 0 && room < kShortestReason) break;
    const bool is_last = told + 1 == reasons.size();
    const std::size_t lines = is_last ? room : std::min(room, kLinesForReason);
    add_section(text, reason_text(report, reasons[told], prose, top ? kAnyLength : lines));
  }
  if (told < reasons.size()) {
    const auto count = static_cast<std::int64_t>(reasons.size() - told);
    text += paragraph(
        fmt::format("--top 0 says why for {}.", counted(count, "more binary", "more binaries")),
        prose, Ink::Faint);
  }
  return text;
}

}  // namespace sizediff

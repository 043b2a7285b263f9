#include "report/text/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/characters.h"
#include "base/prose.h"
#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowestLabel = 8;

std::string_view first_characters(std::string_view text, std::size_t count) {
  return text.substr(0, position_of(text, count));
}

std::string cut_to(const std::string& text, std::size_t width) {
  if (width_of(text) <= width) return text;
  return std::string(first_characters(text, width - std::min<std::size_t>(width, 3))) + "...";
}

std::vector<std::size_t> column_widths(const Grid& lines) {
  std::vector<std::size_t> widths(1);
  for (const std::vector<Cell>& line : lines) {
    widths.resize(std::max(widths.size(), line.size()));
    for (std::size_t i = 0; i < line.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(line[i].text));
    }
  }
  return widths;
}

}  // namespace

Ink ink_of_delta(std::int64_t delta) {
  return delta > 0 ? Ink::Growth : delta < 0 ? Ink::Saving : Ink::Plain;
}

std::string painted(std::string_view text, Ink ink, const Terminal& terminal) {
  constexpr std::array<std::string_view, 6> kCodes = {"", "1", "2", "31", "32", "1;31"};
  if (!terminal.colour || ink == Ink::Plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(ink)], text);
}

std::size_t lines_in(std::string_view text) { return std::count(text.begin(), text.end(), '\n'); }

std::string fitted(std::string_view label, std::size_t width) {
  const std::string safe = printable(label);
  if (width_of(safe) <= width) return safe;
  return cut_to(printable(shortened(safe, width)), width);
}

std::string opening_of(std::string_view sentence, std::size_t width) {
  std::string safe = printable(sentence);
  if (width_of(safe) <= width) return safe;
  const std::string_view start = first_characters(safe, width - std::min<std::size_t>(width, 4));
  std::size_t end = 0;
  for (const std::string_view mark : {": ", "; ", ". "}) {
    const std::size_t found = start.rfind(mark);
    if (found != std::string_view::npos && found > width / 5) end = std::max(end, found);
  }
  if (const std::size_t item = start.rfind("), "); item != std::string_view::npos && item > end) {
    return std::string(start.substr(0, item)) + "), ...";
  }
  if (end > 0) return std::string(start.substr(0, end));
  return std::string(start.substr(0, start.rfind(' '))) + " ...";
}

std::string paragraph(std::string_view text, const Terminal& terminal, Ink ink, std::size_t indent,
                      std::string_view lead) {
  const std::size_t room = std::max(terminal.width, indent + kNarrowestLabel) - indent;
  const std::string safe = printable(text);
  std::string lines;
  for (std::string_view rest = safe; !rest.empty();) {
    std::string_view line = first_characters(rest, room);
    if (line.size() < rest.size()) {
      const std::size_t blank = rest.rfind(' ', line.size());
      if (blank != std::string_view::npos && blank > 0) {
        line = rest.substr(0, blank);
      } else if (rest.starts_with('-')) {
        // A flag stays whole, so that it can be copied.
        line = rest.substr(0, rest.find(' '));
      }
    }
    lines += lines.empty() && !lead.empty() ? std::string(lead) : std::string(indent, ' ');
    lines += painted(printable(line), ink, terminal) + '\n';
    rest.remove_prefix(std::min(rest.find_first_not_of(' ', line.size()), rest.size()));
  }
  return lines;
}

void add_section(std::string& text, std::string_view section) {
  if (!text.empty() && !section.empty()) text += '\n';
  text += section;
}

Cell delta_cell(std::int64_t delta) { return {with_sign(delta), ink_of_delta(delta)}; }

std::size_t room_for_labels(const Grid& lines, const Terminal& terminal) {
  const std::vector<std::size_t> widths = column_widths(lines);
  std::size_t figures = 0;
  for (std::size_t i = 1; i < widths.size(); ++i) figures += kGap + widths[i];
  return std::max(terminal.width, figures + kNarrowestLabel) - figures;
}

std::string aligned(const Grid& lines, const Terminal& terminal) {
  std::vector<std::size_t> widths = column_widths(lines);
  widths[0] = std::min(widths[0], room_for_labels(lines, terminal));
  std::string text;
  for (const std::vector<Cell>& line : lines) {
    const std::string label = cut_to(printable(line[0].text), widths[0]);
    text += painted(label, line[0].ink, terminal);
    std::size_t blanks = widths[0] - std::min(widths[0], width_of(label));
    for (std::size_t i = 1; i < line.size(); ++i) {
      blanks += kGap + widths[i] - width_of(line[i].text);
      if (line[i].text.empty()) continue;
      text.append(std::exchange(blanks, 0), ' ');
      text += painted(printable(line[i].text), line[i].ink, terminal);
    }
    text += '\n';
  }
  return text;
}

std::string aligned_with_note(const Grid& lines, std::string_view note, const Terminal& terminal) {
  std::string text = aligned(lines, terminal);
  if (note.empty()) return text;
  const std::vector<std::size_t> widths = column_widths(lines);
  std::size_t start = 0;
  for (std::size_t i = 0; i < lines.back().size(); ++i) start += widths[i] + kGap;
  if (start + width_of(note) <= terminal.width) text.pop_back();
  return text + paragraph(note, terminal, Ink::Faint, kGap);
}

}  // namespace sizediff

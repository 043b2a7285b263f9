// Laying text out for a terminal. Whatever comes from a binary passes through printable() here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sizediff {

struct Terminal {
  std::size_t width = 100;
  bool colour = false;
};

enum class Ink : std::uint8_t { Plain, Strong, Faint, Growth, Saving, Alarm };

// Growth, Saving or, for zero, Plain.
Ink ink_of_delta(std::int64_t delta);

// `text` must be printable already.
std::string painted(std::string_view text, Ink ink, const Terminal& terminal);

std::size_t lines_in(std::string_view text);

// A name or a path, printable and no wider than `width`.
std::string fitted(std::string_view label, std::size_t width);

// Printable and no wider than `width`: as many of a sentence's clauses as fit, or else of its
// words.
std::string opening_of(std::string_view sentence, std::size_t width);

// Whole lines. `lead`, which may be painted, takes the place of the first line's `indent` blanks.
std::string paragraph(std::string_view text, const Terminal& terminal, Ink ink = Ink::Plain,
                      std::size_t indent = 0, std::string_view lead = {});

// Sets a blank line between sections. An empty one adds nothing.
void add_section(std::string& text, std::string_view section);

struct Cell {
  std::string text;
  Ink ink = Ink::Plain;
};

using Grid = std::vector<std::vector<Cell>>;

// With its sign, in the ink of its direction.
Cell delta_cell(std::int64_t delta);

// Whole lines. The first column is set to the left and gives way where the terminal is too narrow;
// the others are set to the right.
std::string aligned(const Grid& lines, const Terminal& terminal);

// As aligned(), with a remark beside the last line or, where there is no room, below it.
std::string aligned_with_note(const Grid& lines, std::string_view note, const Terminal& terminal);

// What aligned() leaves for the first column.
std::size_t room_for_labels(const Grid& lines, const Terminal& terminal);

}  // namespace sizediff

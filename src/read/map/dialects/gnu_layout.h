// The layout that GNU ld and gold share. Both translate their headings, so lines are told apart by
// their shape:
//
//   .data           0x20000000       0x5c load address 0x08000e44      an output section
//    .data.count    0x20000000        0x4 libx.a(y.o)                  an input section
//                   0x20000000                count                    a symbol
//
// A long name stands alone, and the rest of its row follows on the next line.
#pragma once

#include <optional>
#include <string_view>

#include "read/map/dialects/dialect.h"

namespace sizediff {

struct GnuRow {
  std::string_view name;
  Address address = 0;
  std::uint64_t size = 0;
  std::string_view rest;
};

// `long_name` is what stood alone on the line before, for a row that has no name of its own.
std::optional<GnuRow> gnu_row(std::string_view line, std::string_view long_name = {});

// The tables above the map: why each archive member was linked, and what was discarded.
class GnuPreamble {
 public:
  explicit GnuPreamble(ParsedMap& map) : map_(map) {}
  void read(std::string_view line);

 private:
  void add_reason(std::string_view member, std::string_view reason);

  ParsedMap& map_;
  std::string_view previous_;
};

// The map itself. A dialect derives from this, and says what its own kinds of line mean.
class GnuSections {
 public:
  GnuSections(Lines& lines, ParsedMap& map) : lines_(lines), map_(map) {}
  virtual ~GnuSections() = default;

  // Reads to the end of the text, or to the cross-reference table.
  void read();

 protected:
  // Whether a line that is neither a row nor a symbol is one that the linker writes.
  virtual bool read_statement(std::string_view /*text*/) { return false; }
  // Whether the row is one of the linker's own, which it then has added.
  virtual bool read_linker_row(const GnuRow& row) = 0;

  void add_linker_row(const GnuRow& row, SectionKind kind);
  Index section() const { return section_; }
  ParsedMap& map() { return map_; }

 private:
  bool read_line(std::string_view line);
  bool read_unindented(std::string_view line, bool after_blank);
  bool read_indented(std::string_view line, std::size_t indent);
  void open_section(const GnuRow& row);
  GnuRow placed(GnuRow row) const;
  void add_input(const GnuRow& row);
  void add_symbol(Address address, std::string_view name);

  Lines& lines_;
  ParsedMap& map_;
  Index section_ = kNoIndex;
  std::string_view previous_;
  bool previous_opens_section_ = false;
  // The input section that symbols and notes refer to; empty after any other row.
  MapRow input_;
  // The latest row is the last of ParsedMap::merged_inputs.
  bool is_merged_ = false;
  bool finished_ = false;
};

}  // namespace sizediff

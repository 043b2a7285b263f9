#include "read/map/dialects/column_layout.h"

namespace sizediff {
namespace {

constexpr std::size_t kColumnWidth = 8;

struct Entry {
  Address address = 0;
  Address load_address = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;
  // 0 for Out, 1 for In, 2 for Symbol.
  std::size_t column = 0;
  std::string_view text;
};

std::optional<Entry> entry_in(std::string_view line, const Columns& columns) {
  const auto address = take_number(line, Notation::Hex);
  const auto load_address = columns.load_address ? take_number(line, Notation::Hex) : address;
  const auto size = take_number(line, columns.size);
  const auto alignment = take_number(line, Notation::Decimal);
  if (!address || !load_address || !size || !alignment) return std::nullopt;
  const std::size_t indent = indent_of(line);
  // A symbol can have no name.
  const std::size_t column = line.empty() ? 2 : indent / kColumnWidth;
  return Entry{*address, *load_address, *size, *alignment, column, line.substr(indent)};
}

bool is_statement(std::string_view text) { return contains(text, "=") || contains(text, "("); }

// The map calls all that the linker merged `.rodata`. Constants come in multiples of their size.
bool holds_strings(const Entry& entry) {
  return entry.alignment <= 1 || entry.size % entry.alignment != 0;
}

class ColumnReader {
 public:
  explicit ColumnReader(ParsedMap& map) : map_(map) {}

  bool read(const Entry& entry) {
    if (entry.column == 0) return read_output(entry);
    if (entry.column == 1) return read_input(entry);
    add_symbol(entry);
    return true;
  }

  Index section() const { return section_; }

 private:
  bool read_output(const Entry& entry) {
    input_ = {};
    if (is_statement(entry.text)) return true;
    section_ = map_.add_section({entry.text, entry.address, entry.load_address, entry.size});
    if (entry.text == ".shstrtab") map_.complete = true;
    return section_ != kNoIndex;
  }

  bool read_input(const Entry& entry) {
    input_ = {};
    const std::size_t mark = entry.text.find(":(");
    if (mark == std::string_view::npos) return read_statement(entry);
    if (!entry.text.ends_with(')')) return false;
    // Nothing uses an empty .text, so a link that has one has discarded nothing.
    if (entry.size == 0 && entry.text.ends_with(":(.text)")) map_.lists_discarded = true;
    if (entry.size == 0) return true;
    const std::string_view file = entry.text.substr(0, mark);
    // Each run of unwind entries has a row, `.eh_frame+0x18`.
    const std::string_view name =
        before(entry.text.substr(mark + 2, entry.text.size() - mark - 3), "+0x");
    input_ = {name, entry.address, entry.size, section_, kNoIndex, kind_of_section(name)};
    if (file != "<internal>") {
      input_.object = map_.objects.named(file);
    } else if (name == ".rodata" && holds_strings(entry)) {
      input_.kind = SectionKind::Strings;
    }
    map_.add_row(input_);
    return true;
  }

  // A step of the location counter, or data such as `LONG ( 1 )`.
  bool read_statement(const Entry& entry) {
    if (contains(entry.text, "=")) {
      map_.add_fill(section_, entry.address, entry.size);
    } else {
      map_.add_row({trimmed(before(entry.text, "(")), entry.address, entry.size, section_, kNoIndex,
                    SectionKind::Constants});
    }
    return is_statement(entry.text);
  }

  void add_symbol(const Entry& entry) {
    const std::string_view name = entry.text;
    const bool is_label = name.empty() || name.starts_with(".L") ||
                          (name.size() >= 2 && name[0] == '$' && entry.size == 0);
    if (is_label || section_ == kNoIndex || entry.address - input_.address >= input_.size) return;
    map_.symbols.push_back({before(name, "@"), entry.address, entry.size, section_});
  }

  ParsedMap& map_;
  Index section_ = kNoIndex;
  MapRow input_;
};

}  // namespace

void read_columns(Lines& lines, const Columns& columns, ParsedMap& map) {
  ColumnReader reader(map);
  for (std::string_view line; lines.next(line);) {
    if (line == "Cross Reference Table") return;
    if (line.empty()) continue;
    const auto entry = entry_in(line, columns);
    if ((!entry || !reader.read(*entry)) && !map.complete) {
      map.note_unread(lines.number(), reader.section());
    }
  }
}

}  // namespace sizediff

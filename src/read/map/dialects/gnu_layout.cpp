#include "read/map/dialects/gnu_layout.h"

#include <utility>

namespace sizediff {
namespace {

constexpr std::size_t kAddressColumn = 16;

bool is_assignment(std::string_view text) {
  const std::string_view first = take_word(text);
  const std::string_view second = take_word(text);
  return first == "PROVIDE" || first == "PROVIDE_HIDDEN" || first == "HIDDEN" ||
         first == "ASSERT" || (second.ends_with('=') && second.size() <= 3);
}

}  // namespace

std::optional<GnuRow> gnu_row(std::string_view line, std::string_view long_name) {
  const std::size_t numbers = line.find(" 0x");
  if (numbers == std::string_view::npos) return std::nullopt;
  std::string_view rest = line.substr(numbers);
  const auto address = take_number(rest, Notation::HexWith0x);
  const auto size = take_number(rest, Notation::HexWith0x);
  if (!address || !size) return std::nullopt;
  const std::string_view name = trimmed(line.substr(0, numbers));
  return GnuRow{name.empty() ? long_name : name, *address, *size, trimmed(rest)};
}

void GnuPreamble::read(std::string_view line) {
  const std::string_view previous = std::exchange(previous_, line);
  const std::size_t indent = indent_of(line);
  if (indent == 0) {
    if (line.ends_with(')')) add_reason(before(line, "  "), trimmed(after(line, "  ")));
  } else if (const auto row = gnu_row(line, trimmed(previous))) {
    if (row->rest.empty()) return;
    map_.lists_discarded = true;
    // Repeated COMDAT groups are discarded by any link. These three, of which nearly every object
    // has an empty one, only by --gc-sections.
    map_.removes_unused |= row->name == ".text" || row->name == ".data" || row->name == ".bss";
    if (row->size == 0 || kind_of_section(row->name) == SectionKind::NotLoaded) return;
    map_.objects[map_.objects.named(row->rest)].discarded += std::min(row->size, kLargestInput);
  } else if (indent > kAddressColumn && indent_of(previous) == 0) {
    add_reason(previous, line.substr(indent));
  }
}

// `reason` is `main.o (printf)`, `(printf)` for a symbol of the command line, or an option.
void GnuPreamble::add_reason(std::string_view member, std::string_view reason) {
  const std::size_t open = last_group_of(reason);
  const bool is_object =
      member.ends_with(')') || member.ends_with(".o") || member.ends_with(".obj");
  if (!is_object || open == std::string_view::npos || reason.starts_with("0x")) return;
  std::string_view referrer = trimmed(reason.substr(0, open));
  take_suffix(referrer, " (symbol from plugin)");
  const Index pulled = map_.objects.named(member);
  if (!referrer.empty() && !referrer.starts_with('-')) {
    const Index puller = map_.objects.named(referrer);
    map_.objects[pulled].pulled_by = map_.objects[puller].label;
  }
  map_.objects[pulled].pulled_for = reason.substr(open + 1, reason.size() - open - 2);
}

void GnuSections::read() {
  for (std::string_view line; !finished_ && lines_.next(line); previous_ = line) {
    if (!line.empty() && !read_line(line) && !map_.complete)
      map_.note_unread(lines_.number(), section_);
  }
}

bool GnuSections::read_line(std::string_view line) {
  const std::size_t indent = indent_of(line);
  if (indent == 0) return read_unindented(line, previous_.empty());
  const bool continues_section = std::exchange(previous_opens_section_, false);
  const auto row = gnu_row(line, trimmed(previous_));
  if (!row) {
    if (continues_section && indent >= kAddressColumn && line.substr(indent).starts_with("0x") &&
        !is_assignment(after(line.substr(indent), " "))) {
      section_ = kNoIndex;
      return false;
    }
    return read_indented(line, indent);
  }
  if (continues_section && indent > 1) {
    open_section(*row);
    return section_ != kNoIndex;
  }
  input_ = {};
  is_merged_ = false;
  if (read_linker_row(*row)) return true;
  if (row->rest.empty()) return false;
  add_input(row->address == ~Address{0} && section_ != kNoIndex ? placed(*row) : *row);
  return true;
}

bool GnuSections::read_unindented(std::string_view line, bool after_blank) {
  previous_opens_section_ = false;
  if (read_statement(line)) return true;
  if (const auto row = gnu_row(line)) {
    open_section(*row);
    return section_ != kNoIndex;
  }
  const bool one_word = !contains(line, " ");
  if (one_word && after_blank) return previous_opens_section_ = true;
  if (after_blank && contains(line, " 0x") && !map_.sections.empty()) {
    section_ = kNoIndex;
    return false;
  }
  // Above the first section stand headings and notes; after the last, the cross-reference table.
  finished_ = after_blank && (map_.complete || line == "Cross Reference Table");
  return finished_ || map_.sections.empty();
}

bool GnuSections::read_indented(std::string_view line, std::size_t indent) {
  std::string_view text = line.substr(indent);
  if (indent < kAddressColumn) {
    // A long name, if it is no statement.
    return read_statement(text) || (indent == 1 && text.size() > 12 && !contains(text, " 0x") &&
                                    (text[0] == '.' || text[0] == '*' || !contains(text, " ")));
  }
  const auto number = take_number(text, Notation::HexWith0x);
  if (!number) return text.starts_with('[') || text.starts_with('*');
  text = trimmed(text);
  if (indent > kAddressColumn) {
    // "(size before relaxing)"
    if (is_merged_) map_.merged_inputs.back().size = std::min(*number, kLargestInput);
    if (input_.size > *number) {
      map_.rows.back().growth = static_cast<std::uint32_t>(input_.size - *number);
    }
  } else if (text.starts_with("0x")) {
    return false;
  } else if (!is_assignment(text)) {
    add_symbol(*number, text);
  } else if (contains(text, "__global_pointer$ =")) {
    map_.global_pointer = *number;
  } else if (contains(text, "LOADADDR (")) {
    map_.loaded_by_name.insert(before(after(text, "LOADADDR ("), ")"));
  }
  return true;
}

void GnuSections::open_section(const GnuRow& row) {
  // "load address 0x08000e44", in any language.
  std::string_view rest = row.rest;
  const auto load_address = number_in(take_last_word(rest), Notation::HexWith0x);
  section_ = map_.add_section({.name = row.name,
                               .address = row.address,
                               .load_address = load_address.value_or(row.address),
                               .size = row.size});
  input_ = {};
  // gold ends with it. GNU ld does not list it.
  if (row.name == ".shstrtab" && row.size > 0) map_.complete = true;
}

void GnuSections::add_linker_row(const GnuRow& row, SectionKind kind) {
  map_.add_row({row.name, row.address, row.size, section_, kNoIndex, kind});
}

// gold gives no address for an input section behind which it leaves room for stubs. Without stubs
// it ends where its section does, and only alignment lies before it.
GnuRow GnuSections::placed(GnuRow row) const {
  const MapSection& section = map_.sections[section_];
  const bool follows = !map_.rows.empty() && map_.rows.back().section == section_;
  const Address earliest = follows ? map_.rows.back().end() : section.address;
  const Address latest = section.address + section.size - row.size;
  const bool is_last = latest - earliest < (latest & (~latest + 1));
  row.address = is_last ? latest : earliest;
  // Its function may start a little later.
  if (!is_last) row.name = section.name;
  return row;
}

void GnuSections::add_input(const GnuRow& row) {
  is_merged_ = is_merged_section(row.name);
  if (is_merged_) {
    map_.merged_inputs.push_back(
        {row.name, row.rest, row.address, std::min(row.size, kLargestInput), section_});
  }
  if (row.size == 0) return;
  const SectionKind kind = kind_of_section(row.name);
  const bool linkers = row.rest == "linker stubs" || is_made_by_linker(row.name);
  const std::size_t count = map_.rows.size();
  map_.add_row({row.name, row.address, row.size, section_,
                linkers ? kNoIndex : map_.objects.named(row.rest), kind});
  if (map_.rows.size() > count) input_ = map_.rows.back();
}

void GnuSections::add_symbol(Address address, std::string_view name) {
  // Under its own tables, such as the PLT, the linker lists symbols that are not defined there.
  const bool in_table = input_.object == kNoIndex && input_.kind != SectionKind::Zeros &&
                        is_made_by_linker(input_.name);
  if (address - input_.address >= input_.size || in_table || name.empty() || name.starts_with(".L"))
    return;
  const bool local = take_prefix(name, "(local) ");
  map_.symbols.push_back({before(name, "@"), address, 0, section_, local});
}

}  // namespace sizediff

// Microsoft's link.exe, and lld-link's /map. Places read SEGMENT:OFFSET. Symbols have no size: each
// reaches to the next, and its object gets those bytes.
#include <set>

#include "base/characters.h"
#include "read/map/dialects/dialect.h"

namespace sizediff {
namespace {

constexpr int kSegmentShift = 32;

bool recognises(std::string_view line) {
  return line.starts_with("Preferred load address is") ||
         starts_with_words(line, "Start Length Name Class");
}

// The map does not say where segments lie, so each gets addresses of its own.
std::optional<Address> take_place(std::string_view& text) {
  const std::string_view word = take_word(text);
  const auto segment = number_in(before(word, ":"), Notation::Hex);
  const auto offset = number_in(after(word, ":"), Notation::Hex);
  if (!segment || !offset || (*segment | *offset) >> kSegmentShift != 0) return std::nullopt;
  return *segment << kSegmentShift | *offset;
}

Content content_of_group(std::string_view name, std::string_view type) {
  if (name == ".bss" || name == ".textbss") return Content::Zero;
  if (type == "CODE") return Content::Code;
  if (name == ".pdata" || name == ".xdata") return Content::Unwind;
  const bool table = name == ".idata" || name == ".edata" || name == ".didat" || name == ".gfids";
  return table ? Content::Metadata : Content::Data;
}

// `0001:000034c0 00000170H .text$mn$00   CODE`. The name before `$` is the section.
bool read_group(std::string_view line, ParsedMap& map) {
  const auto address = take_place(line);
  std::string_view length = take_word(line);
  const auto size = take_suffix(length, "H") ? number_in(length, Notation::Hex) : std::nullopt;
  const std::string_view type = take_last_word(line);
  const std::string_view name = before(trimmed(line), "$");
  if (!address || !size || name.empty()) return false;
  const Content content = content_of_group(name, type);
  return map.add_section({.name = name,
                          .address = *address,
                          .load_address = *address,
                          .size = *size,
                          .content = content,
                          .stored = content != Content::Zero}) != kNoIndex;
}

void mark_writable(std::vector<MapSection>& sections) {
  std::set<Address> segments;
  for (const MapSection& section : sections) {
    if (section.name == ".data" || section.name == ".bss" || section.name == ".msvcjmc") {
      segments.insert(section.address >> kSegmentShift);
    }
  }
  for (MapSection& section : sections) {
    section.writable = segments.contains(section.address >> kSegmentShift);
  }
}

// `0001:00000010   printf   0000000180001010 f i MSVCRTD:stdio.obj`
bool read_symbol(std::string_view line, const SectionFinder& sections, bool local, ParsedMap& map) {
  const auto address = take_place(line);
  const std::string_view name = take_word(line);
  if (!address || !take_number(line, Notation::Hex)) return false;
  while (first_word(line) == "f" || first_word(line) == "i") take_word(line);
  const std::string_view owner = trimmed(line);
  const Index section = sections.at(*address);
  if (section == kNoIndex) return true;
  // Such a symbol is another name for one that an object has.
  if (!owner.starts_with("* CIL")) {
    const std::size_t colon = owner.rfind(':');
    const bool in_library = colon != std::string_view::npos && colon > 1;
    const Index object =
        owner.empty() || owner.starts_with('<') ? kNoIndex
        : in_library ? map.objects.member_of(owner.substr(0, colon), owner.substr(colon + 1))
                     : map.objects.named(owner);
    map.add_row({map.sections[section].name, *address, kToTheNextRow, section, object,
                 name.starts_with("??_C@") ? SectionKind::Strings : SectionKind::Unknown});
  }
  if (!name.starts_with('.'))
    map.symbols.push_back({name, *address, kToTheNextRow, section, local});
  return true;
}

void parse(Lines& lines, ParsedMap& map) {
  map.layout = Layout::NotElf;
  map.states_flags = true;
  std::string_view line;
  while (lines.next(line) && !starts_with_words(line, "Start Length Name")) {
  }
  while (lines.next(line) && !starts_with_words(line, "Address Publics by Value")) {
    if (!line.empty() && !read_group(line, map)) map.note_unread(lines.number());
  }
  mark_writable(map.sections);

  const SectionFinder sections(map.sections);
  while (lines.next(line)) {
    line = trimmed(line);
    if (line == "Exports" || line.starts_with("FIXUPS:") || line.starts_with("Line numbers")) break;
    if (line.starts_with("entry point at") || line == "Static symbols") {
      map.complete = true;
    } else if (!line.empty() && !read_symbol(line, sections, map.complete, map) &&
               (!map.complete || is_digit(line[0]))) {
      map.note_unread(lines.number());
    }
  }
  // Of rows at one address the last counts. Folded functions go to the first object that is listed.
  std::reverse(map.rows.begin(), map.rows.end());
}

}  // namespace

const Dialect kMsvcDialect = {Linker::Msvc, recognises, parse};

}  // namespace sizediff

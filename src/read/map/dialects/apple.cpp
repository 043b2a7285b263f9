// Apple's ld, and lld's Mach-O port. There are no input sections: each symbol has a size and the
// number of its file, and only its address tells its section.
#include <unordered_map>

#include "read/map/dialects/dialect.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kAlignment = 16;

bool recognises(std::string_view line) { return line == "# Object files:"; }

SectionKind kind_of(std::string_view segment, std::string_view name) {
  using enum SectionKind;
  if (name == "__bss" || name == "__common" || name == "__thread_bss" || name == "__huge") {
    return Zeros;
  }
  if (name.starts_with("__text") || name.ends_with("stubs") || name == "__stub_helper" ||
      name == "__StaticInit" || segment == "__TEXT_EXEC") {
    return Code;
  }
  if (name == "__cstring" || name == "__ustring" || name == "__oslogstring" ||
      name.starts_with("__objc_meth") || name == "__objc_classname") {
    return name == "__objc_methlist" ? Constants : Strings;
  }
  const bool unwind = name == "__eh_frame" || name == "__unwind_info" || name == "__gcc_except_tab";
  return unwind ? Unwind : Constants;
}

// The linker describes bytes that have no name, and lists the assembler's labels.
bool is_symbol(std::string_view name) {
  if (name.starts_with("-[") || name.starts_with("+[")) return true;
  return name.starts_with('_') && !name.ends_with(".stub") && !name.ends_with(".got");
}

class AppleReader {
 public:
  AppleReader(Lines& lines, ParsedMap& map) : lines_(lines), map_(map) {}

  void read() {
    using Reader = bool (AppleReader::*)(std::string_view);
    Reader reader = nullptr;
    for (std::string_view line; lines_.next(line);) {
      if (line == "# Object files:") {
        reader = &AppleReader::read_file;
      } else if (line == "# Sections:") {
        reader = &AppleReader::read_section;
      } else if (line == "# Symbols:") {
        reader = &AppleReader::read_symbol;
        if (!sections_) sections_.emplace(map_.sections);
      } else if (line == "# Dead Stripped Symbols:") {
        reader = &AppleReader::read_dead_symbol;
        map_.complete = map_.lists_discarded = map_.removes_unused = true;
      } else if (take_prefix(line, "# Arch: ")) {
        if (line.starts_with("arm64")) map_.processor = Processor::AArch64;
        if (line == "x86_64") map_.processor = Processor::X86_64;
      } else if (reader != nullptr && !line.empty() && !line.starts_with('#')) {
        // The text of a string can run over several lines.
        if (!(this->*reader)(line) && !in_string_ && !map_.complete)
          map_.note_unread(lines_.number(), section_);
      }
    }
  }

 private:
  static std::optional<std::uint64_t> take_file_number(std::string_view& text) {
    text = trimmed(text);
    if (!take_prefix(text, "[")) return std::nullopt;
    const auto number = number_in(trimmed(before(text, "]")), Notation::Decimal);
    text = trimmed(after(text, "]"));
    return number;
  }

  Index object_at(std::uint64_t number) const {
    const auto found = objects_.find(number);
    return found == objects_.end() ? kNoIndex : found->second;
  }

  // `[  5] /path/libx.a(y.o)`. Stubs are listed under the dynamic library that they lead to.
  bool read_file(std::string_view line) {
    const auto number = take_file_number(line);
    const bool linkers = line == "linker synthesized" || line.ends_with("-file") ||
                         line == "dtrace" || line.ends_with(".tbd") || line.ends_with(".dylib") ||
                         line.empty();
    if (number && !linkers) objects_[*number] = map_.objects.named(line);
    return number.has_value();
  }

  // `0x100001710  0x00000333  __TEXT  __text`
  bool read_section(std::string_view line) {
    const auto address = take_number(line, Notation::HexWith0x);
    const auto size = take_number(line, Notation::HexWith0x);
    const std::string_view segment = take_word(line);
    const std::string_view name = trimmed(line);
    if (!address || !size || name.empty()) return false;
    const SectionKind kind = kind_of(segment, name);
    return map_.add_section({.name = name,
                             .address = *address,
                             .load_address = *address,
                             .size = *size,
                             .content = content_of(kind),
                             .stored = kind != SectionKind::Zeros,
                             .writable = segment.starts_with("__DATA") ||
                                         segment.starts_with("__AUTH")}) != kNoIndex;
  }

  // `0x100001750  0x00000092  [  3] _main`. Older versions of lld give no size.
  bool read_symbol(std::string_view line) {
    const auto address = take_number(line, Notation::HexWith0x);
    const std::uint64_t size = take_number(line, Notation::HexWith0x).value_or(kToTheNextRow);
    const auto file = take_file_number(line);
    if (!address || !file) return false;
    in_string_ = line.starts_with("literal string:");
    const Index section = sections_->at(*address);
    if (section == kNoIndex) return true;
    section_ = section;
    map_.add_row({map_.sections[section].name, *address, size, section, object_at(*file)});
    // Nothing marks the end of the list, but it reaches that of the last section.
    const Address left = map_.sections.back().address + map_.sections.back().size - *address;
    if (section + 1 == map_.sections.size() && left - std::min(size, left) < kAlignment)
      map_.complete = true;
    if (!is_symbol(line) || object_at(*file) == kNoIndex) return true;
    // Mach-O puts an underscore before every name in C.
    take_prefix(line, "_");
    map_.symbols.push_back({line, *address, size, section});
    return true;
  }

  // `<<dead>>  0x00000018  [  2] CIE`
  bool read_dead_symbol(std::string_view line) {
    if (!take_prefix(line, "<<dead>>")) return false;
    const std::uint64_t size = take_number(line, Notation::HexWith0x).value_or(0);
    const auto file = take_file_number(line);
    in_string_ = line.starts_with("literal string:");
    if (file && object_at(*file) != kNoIndex) {
      map_.objects[object_at(*file)].discarded += std::min(size, kLargestInput);
    }
    return file.has_value();
  }

  Lines& lines_;
  ParsedMap& map_;
  std::unordered_map<std::uint64_t, Index> objects_;
  std::optional<SectionFinder> sections_;
  Index section_ = kNoIndex;
  bool in_string_ = false;
};

void parse(Lines& lines, ParsedMap& map) {
  map.layout = Layout::NotElf;
  map.states_flags = true;
  AppleReader(lines, map).read();
}

}  // namespace

const Dialect kAppleDialect = {Linker::Apple, recognises, parse};

}  // namespace sizediff

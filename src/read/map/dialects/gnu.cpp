// GNU ld: the shared layout, after a table of memory regions and with the linker script's text
// between the rows.
#include <array>

#include "read/map/dialects/gnu_layout.h"
#include "read/map/map_text.h"

namespace sizediff {
namespace {

constexpr std::string_view kDefaultRegion = "*default*";

bool recognises(std::string_view line) { return line.starts_with(kDefaultRegion) && gnu_row(line); }

// From the BFD target in `OUTPUT(a.out elf32-littlearm)`.
Processor processor_of(std::string_view target) {
  constexpr auto kProcessors = std::to_array<std::pair<std::string_view, Processor>>({
      {"x86-64", Processor::X86_64},
      {"i386", Processor::X86},
      {"aarch64", Processor::AArch64},
      {"arm", Processor::Arm},
      {"riscv", Processor::RiscV},
      {"xtensa", Processor::Xtensa},
      {"avr", Processor::Avr},
      {"msp430", Processor::Msp430},
      {"mips", Processor::Mips},
      {"powerpc", Processor::PowerPc},
      {"m68k", Processor::M68k},
  });
  for (const auto& [mark, processor] : kProcessors) {
    if (contains(target, mark)) return processor;
  }
  return {};
}

// The attributes read `xr`, `rw !x` or `!w`. Many scripts say `rwx` of their flash, or nothing.
RegionAccess access_of(std::string_view attributes) {
  const std::string_view granted = trimmed(before(attributes, "!"));
  if (contains(granted, "w")) return RegionAccess::Writable;
  const bool denied = contains(after(attributes, "!"), "w");
  return denied || contains(granted, "r") || contains(granted, "x") ? RegionAccess::ReadOnly
                                                                    : RegionAccess::Unknown;
}

// Reads to the end of the table of regions.
void read_preamble(Lines& lines, ParsedMap& map) {
  GnuPreamble preamble(map);
  bool in_regions = false;
  for (std::string_view line; lines.next(line);) {
    const auto row = indent_of(line) == 0 ? gnu_row(line) : std::nullopt;
    if (!row) {
      if (in_regions) return;
      if (line.empty() || indent_of(line) == 0) {
        // Rows above a heading were a build log's, not the table's.
        map.regions.clear();
      }
      preamble.read(line);
    } else if (row->name == kDefaultRegion) {
      in_regions = true;
    } else {
      map.add_region({path_as_utf8(row->name), row->address, row->size}, access_of(row->rest));
    }
  }
}

class ScriptSections : public GnuSections {
 public:
  using GnuSections::GnuSections;

 private:
  bool read_statement(std::string_view text) override {
    if (text.starts_with("OUTPUT(")) {
      map().complete = true;
      const std::string_view target = take_last_word(text);
      map().processor = processor_of(target);
      map().long_size = target.starts_with("elf64") ? 8 : 4;
      return true;
    }
    // An input pattern is `*(.text*)`, `libx.a:(.data)`, `*crt0.o` or a file's name.
    const bool pattern = (text.ends_with(')') || text.starts_with('*') || text.ends_with(".o")) &&
                         !contains(text, " 0x");
    return pattern || text.starts_with("LOAD ") || text.starts_with("FILL mask") ||
           text.ends_with(" GROUP") || text.starts_with("INSERT ") || text == "CONSTRUCTORS" ||
           text == "/DISCARD/" || (text.starts_with("Address of section") && contains(text, "0x"));
  }

  bool read_linker_row(const GnuRow& row) override {
    if (row.name == "*fill*") {
      map().add_fill(section(), row.address, row.size);
      return true;
    }
    const std::string_view keyword = before(row.rest, " 0x");
    for (const std::string_view data : {"BYTE", "SHORT", "LONG", "QUAD", "SQUAD"}) {
      if (keyword != data) continue;
      add_linker_row({keyword, row.address, row.size}, SectionKind::Constants);
      return true;
    }
    return false;
  }
};

void parse(Lines& lines, ParsedMap& map) {
  read_preamble(lines, map);
  // The heading is missing only where nothing was discarded.
  map.lists_discarded = true;
  ScriptSections(lines, map).read();
}

}  // namespace

const Dialect kGnuDialect = {Linker::Gnu, recognises, parse};

}  // namespace sizediff

#include "read/dwarf/source_lines.h"

#include <dwarf.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "read/input_limits.h"

namespace sizediff {
namespace {

// libdw unpacks a table whole, to about ten times its size. A firmware's tables stay far below
// this; of a large program's, those that were asked for first are read.
constexpr std::uint64_t kMostTableBytes = 2 << 20;
// Compressed sections would have to be unpacked again.
constexpr std::uint64_t kMostCompressedBytes = 8 << 20;
constexpr std::size_t kDeepestInlining = 64;

// A range of code, and the debug entry of its unit or of the call that was inlined there.
struct Scope {
  Address address = 0;
  std::uint64_t size = 0;
  Dwarf_Off entry = 0;

  bool holds(Address place) const { return place - address < size; }
};

struct Scopes {
  // Sorted by address.
  std::vector<Scope> units;
  // By unit; each before those inside it.
  std::map<Dwarf_Off, std::vector<Scope>> calls;
};

std::uint64_t number_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number) == 0 ? number : 0;
}

// Without the folder that it was compiled in, which differs from one machine to the next.
SourceLine source_line(Dwarf_Die& unit, const char* file, std::uint64_t line) {
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  std::string_view path = std::string_view(file).substr(0, kLongestName);
  if (const std::string start = std::string(folder != nullptr ? folder : "") + '/';
      start.size() > 1 && path.starts_with(start)) {
    path.remove_prefix(start.size());
  }
  return {std::string(path), static_cast<std::uint32_t>(line)};
}

class LineReader {
 public:
  LineReader(const ElfFile& elf, const Scopes& scopes)
      : sections_(elf, true), session_(sections_), scopes_(scopes) {}

  std::vector<SourceLine> lines_at(Address address) {
    const auto above = std::partition_point(scopes_.units.begin(), scopes_.units.end(),
                                            [&](const Scope& it) { return it.address <= address; });
    Dwarf_Die unit;
    if (above == scopes_.units.begin() || !above[-1].holds(address) ||
        dwarf_offdie(session_.get(), above[-1].entry, &unit) == nullptr || !may_read(unit)) {
      return {};
    }
    std::vector<SourceLine> lines = inlined_calls_at(address, unit);
    Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    int line = 0;
    if (file != nullptr && dwarf_lineno(row, &line) == 0 && line > 0) {
      lines.push_back(source_line(unit, file, line));
    }
    std::reverse(lines.begin(), lines.end());
    return lines;
  }

 private:
  bool may_read(Dwarf_Die& unit) {
    if (read_.contains(dwarf_dieoffset(&unit))) return true;
    if (dwarf_hasattr(&unit, DW_AT_stmt_list) == 0) return false;
    ByteReader tables(sections_.named(".debug_line"), sections_.encoding());
    const std::uint64_t size = tables.seek(number_of(unit, DW_AT_stmt_list)).u32();
    if (size > allowance_) return false;
    allowance_ -= size;
    read_.insert(dwarf_dieoffset(&unit));
    return true;
  }

  // The outermost first.
  std::vector<SourceLine> inlined_calls_at(Address address, Dwarf_Die& unit) const {
    std::vector<SourceLine> lines;
    const auto calls = scopes_.calls.find(dwarf_dieoffset(&unit));
    Dwarf_Files* files = nullptr;
    if (calls == scopes_.calls.end() || dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
    for (const Scope& scope : calls->second) {
      Dwarf_Die call;
      if (!scope.holds(address) || lines.size() == kDeepestInlining ||
          dwarf_offdie(session_.get(), scope.entry, &call) == nullptr) {
        continue;
      }
      const char* file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr);
      const std::uint64_t line = number_of(call, DW_AT_call_line);
      if (file != nullptr && line > 0) lines.push_back(source_line(unit, file, line));
    }
    return lines;
  }

  const DebugSections sections_;
  const DwarfSession session_;
  const Scopes& scopes_;
  std::set<Dwarf_Off> read_;
  std::uint64_t allowance_ = kMostTableBytes;
};

}  // namespace

LineFinder line_finder(const ElfFile& elf, std::span<const Unit> units) {
  std::uint64_t compressed = 0;
  for (const ElfSection& section : elf.sections) {
    compressed += is_compressed(section) ? section.size : 0;
  }
  if (compressed > kMostCompressedBytes) return {};
  const auto scopes = std::make_shared<Scopes>();
  for (const Unit& unit : units) {
    for (const NamedRange& code : unit.code) {
      scopes->units.push_back({code.address, code.size, unit.entry});
    }
    std::vector<Scope>& calls = scopes->calls[unit.entry];
    calls.reserve(unit.calls.size());
    for (const InlinedCall& call : unit.calls) {
      calls.push_back({call.range.address, call.range.size, call.entry});
    }
  }
  // Of the units that describe one copy of an inline function, the first compiled it.
  const auto by_address = [](const Scope& a, const Scope& b) { return a.address < b.address; };
  std::stable_sort(scopes->units.begin(), scopes->units.end(), by_address);
  const auto repeats = std::unique(scopes->units.begin(), scopes->units.end(),
                                   [](Scope a, Scope b) { return a.address == b.address; });
  scopes->units.erase(repeats, scopes->units.end());

  return [elf, scopes](std::span<const Address> addresses) {
    std::vector<std::vector<SourceLine>> lines;
    try {
      LineReader reader(elf, *scopes);
      for (const Address address : addresses) lines.push_back(reader.lines_at(address));
    } catch (const Damage&) {
      // Damaged tables cost only the lines.
      lines.clear();
    }
    lines.resize(addresses.size());
    return lines;
  };
}

}  // namespace sizediff

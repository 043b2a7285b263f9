// IAR's ILINK. A placement directive ("P1") stands for an output section, and its address ranges
// for a memory region. Initialised variables store nothing where they run: the flash holds their
// "Initializer bytes", which may be packed.
#include <array>
#include <map>
#include <set>
#include <utility>

#include "read/image.h"
#include "read/map/dialects/dialect.h"

namespace sizediff {
namespace {

constexpr std::string_view kPlacementHeading = "*** PLACEMENT SUMMARY";
constexpr std::size_t kMostRanges = 1000;

bool recognises(std::string_view line) {
  return line == kPlacementHeading || line.starts_with("# IAR ELF Linker");
}

// Version 8.30 and later write 0x800'0000.
std::optional<std::uint64_t> iar_number(std::string_view word) {
  std::array<char, 32> digits{};
  if (word.size() > digits.size()) return std::nullopt;
  const char* end = std::remove_copy(word.begin(), word.end(), digits.data(), '\'');
  return number_in({digits.data(), end}, Notation::HexWith0x);
}

// `name [kind] address [alignment] [size] rest`
struct Entry {
  std::string_view head;
  Address address = 0;
  std::optional<std::uint64_t> size;
  std::string_view rest;
};

std::optional<Entry> entry_in(std::string_view line) {
  const std::size_t numbers = line.find(" 0x");
  if (numbers == std::string_view::npos) return std::nullopt;
  std::string_view rest = line.substr(numbers);
  const auto address = iar_number(take_word(rest));
  if (!address) return std::nullopt;
  take_number(rest, Notation::Decimal);
  const auto size = iar_number(first_word(rest));
  if (size) take_word(rest);
  return Entry{trimmed(line.substr(0, numbers)), *address, size, trimmed(rest)};
}

enum class Part : std::uint8_t { ReadOnly, Copied, Loaded, Zero };

struct Kind {
  std::string_view words;
  Part part;
  bool code = false;
};
constexpr auto kKinds = std::to_array<Kind>({{"ro code", Part::ReadOnly, true},
                                             {"ro data", Part::ReadOnly},
                                             {"const", Part::ReadOnly},
                                             {"rw code", Part::Loaded, true},
                                             {"rw data", Part::Loaded},
                                             {"inited", Part::Loaded},
                                             {"zero", Part::Zero},
                                             {"uninit", Part::Zero},
                                             {"noinit", Part::Zero}});

// `[from A to B]`, `[from A size N]` or `[A-B]`, perhaps with `repeat 2 displacement D`.
std::vector<AddressRange> ranges_in(std::string_view directive) {
  std::vector<AddressRange> ranges;
  directive = before(directive, "{");
  for (; contains(directive, "[") && ranges.size() < kMostRanges;
       directive = after(directive, "]")) {
    const std::string_view text = before(after(directive, "["), "]");
    const auto figure = [&](std::string_view label) {
      return iar_number(first_word(after(text, label)));
    };
    const auto first = contains(text, "-") ? iar_number(before(text, "-")) : figure("from ");
    const auto last = contains(text, "-") ? figure("-") : figure("to ");
    if (!first) continue;
    const std::uint64_t size = last ? *last - *first + 1 : figure("size ").value_or(0);
    const auto repeats = number_in(first_word(after(text, "repeat ")), Notation::Decimal);
    // The templates write a memory that the chip lacks as [from 0 to 0].
    for (std::uint64_t i = 0; size > 1 && i < repeats.value_or(1) && i < kMostRanges; ++i) {
      ranges.push_back({*first + i * figure("displacement ").value_or(size), size});
    }
  }
  return ranges;
}

class IarReader {
 public:
  IarReader(Lines& lines, ParsedMap& map) : lines_(lines), map_(map) {}

  void read() {
    read_footnotes(lines_);
    for (std::string_view line; lines_.next(line);) {
      if (line.starts_with("# IAR ELF Linker")) read_banner(line);
      if (line == kPlacementHeading) {
        read_directives();
        read_placements();
      }
      if (line == "*** ENTRY LIST") read_entries();
    }
    share_out_initializers();
  }

 private:
  struct Block {
    std::string_view name;
    AddressRange range;
  };

  // `[3] = dl7M_tln.a`, or a folder. They come last.
  void read_footnotes(Lines lines) {
    for (std::string_view line; lines.next(line);) {
      if (line.starts_with('[')) footnotes_.emplace(first_word(line), after(line, "] = "));
      if (contains(line, " bytes of read")) map_.complete = true;
    }
  }

  void read_banner(std::string_view line) {
    const std::string_view target = first_word(after(line, " for "));
    if (target == "ARM" || target == "Arm") map_.processor = Processor::Arm;
    if (target == "RISC-V") map_.processor = Processor::RiscV;
  }

  void read_directives() {
    std::string directive;
    for (std::string_view line; lines_.next(line) && !starts_with_words(line, "Section Kind");) {
      if (line.starts_with('"')) directive.clear();
      directive.append(line).append(" ");
      if (!line.ends_with(';')) continue;
      if (directive.starts_with('"') && contains(directive, "place in")) add_region(directive);
      directive.clear();
    }
  }

  void add_region(std::string_view directive) {
    Region region{std::string(before(directive.substr(1), "\""))};
    for (const AddressRange& range : ranges_in(directive)) {
      if (region_at(range.address) != kNoIndex || ranges_.size() == kMostRanges) continue;
      if (region.length == 0) region.origin = range.address;
      region.length += range.size;
      ranges_.emplace_back(range, static_cast<Index>(map_.regions.size()));
    }
    if (region.length > 0) map_.add_region(region);
  }

  Index region_at(Address address) const {
    for (const auto& [range, region] : ranges_) {
      if (address - range.address < range.size) return region;
    }
    return kNoIndex;
  }

  void read_placements() {
    std::string_view long_name;
    for (std::string_view line; lines_.next(line);) {
      if (line.starts_with("***") || line.starts_with("Unused ranges")) break;
      const std::string_view text = trimmed(line);
      if (text.empty() || text.starts_with("---")) continue;
      if (line.starts_with('"') || line.starts_with("Absolute sections")) {
        close_part(listed_to_);
        absolute_ = !line.starts_with('"');
        group_ = absolute_ ? "Absolute sections" : before(line.substr(1), "\"");
      } else if (auto entry = entry_in(line); entry && entry->size) {
        if (!read_row(*entry, long_name)) map_.note_unread(lines_.number(), section_);
      } else if (indent_of(line) == 0 || contains(text, " 0x") || contains(text, "  ")) {
        map_.note_unread(lines_.number(), section_);
      }
      long_name = text;
    }
    close_part(listed_to_);
  }

  bool read_row(const Entry& entry, std::string_view long_name) {
    if (entry.head == "-") {
      close_part(std::max(entry.address, listed_to_));
      return true;
    }
    if (entry.rest == "<Init block>") {
      blocks_.push_back(
          {entry.head.empty() ? long_name : entry.head, {entry.address, *entry.size}});
    }
    if (entry.rest.starts_with('<') &&
        (entry.rest.ends_with("lock>") || entry.rest == "<Overlay>")) {
      return true;
    }
    std::string_view name = entry.head;
    const auto* kind = std::find_if(kKinds.begin(), kKinds.end(), [&](const Kind& candidate) {
      return take_suffix(name, candidate.words);
    });
    if (kind == kKinds.end() || *entry.size > ~entry.address) return false;
    name = name.empty() ? long_name : trimmed(name);
    if (*entry.size > 0) add_row(entry, name, *kind);
    return true;
  }

  void add_row(const Entry& entry, std::string_view name, const Kind& kind) {
    const bool in_block = !blocks_.empty() &&
                          entry.address - blocks_.back().range.address < blocks_.back().range.size;
    const Part part = in_block ? Part::Copied : kind.part;
    if (section_ == kNoIndex || part != part_ || entry.address < listed_to_) {
      close_part(section_ != kNoIndex && part != part_ ? std::max(entry.address, listed_to_)
                                                       : listed_to_);
      open_part(part, entry.address);
    }
    MapSection& section = map_.sections[section_];
    const Address gap = std::exchange(listed_to_, entry.address + *entry.size);
    section.size = listed_to_ - section.address;
    if (kind.code) section.content = Content::Code;
    // What a line that was not understood leaves is no padding.
    const bool after_damage =
        !map_.unread_lines.empty() && map_.unread_lines.back().number + 1 == lines_.number();
    if (!after_damage) map_.add_fill(section_, gap, entry.address - gap);
    if (entry.rest.starts_with("<for ")) {
      initializers_.emplace(before(entry.rest.substr(5), ">"), map_.rows.size());
    }
    map_.add_row({name, entry.address, *entry.size, section_, object_of(entry.rest),
                  kind.code ? SectionKind::Code : data_kind_of(name)});
  }

  void open_part(Part part, Address address) {
    const bool stored = part == Part::ReadOnly || part == Part::Loaded;
    const Index region = region_at(address);
    part_ = part;
    listed_to_ = address;
    // Variables at absolute addresses are a chip's registers.
    section_ = map_.add_section({.name = group_,
                                 .address = address,
                                 .load_address = address,
                                 .content = part == Part::Zero ? Content::Zero : Content::Data,
                                 .stored = stored,
                                 .writable = part != Part::ReadOnly && !absolute_,
                                 .stored_in = stored ? region : kNoIndex,
                                 .runs_in = region});
  }

  void close_part(Address end) {
    if (section_ == kNoIndex) return;
    MapSection& section = map_.sections[section_];
    section.size = end - section.address;
    map_.add_fill(section_, listed_to_, end - listed_to_);
    if (section.runs_in != kNoIndex) map_.regions[section.runs_in].used += section.size;
    section_ = kNoIndex;
  }

  // `cmd.o [1]`; the linker's own read `- Linker created -` or `<Block tail>`.
  Index object_of(std::string_view text) {
    if (text.empty() || text.starts_with('<') || text.starts_with("- ")) return kNoIndex;
    if (!text.ends_with(']')) return map_.objects.named(text);
    const auto footnote = footnotes_.find(take_last_word(text));
    const std::string_view place = footnote == footnotes_.end() ? "" : footnote->second;
    if (place.empty() || place == "command line") return map_.objects.named(text);
    if (place.ends_with(".a") || place.ends_with(".lib"))
      return map_.objects.member_of(place, text);
    path_.assign(place).append("/").append(text);
    return map_.objects.named(path_);
  }

  // Initializer bytes that are not packed mirror their block, so each object gets its own.
  void share_out_initializers() {
    std::vector<MapRow> mirrored;
    std::set<std::size_t> shared;
    std::map<Address, const Block*> blocks;
    for (const Block& block : blocks_)
      blocks.emplace(block.range.address + block.range.size, &block);
    for (const MapRow& row : map_.rows) {
      const auto next = blocks.upper_bound(row.address);
      if (next == blocks.end() || next->second->range.address > row.address) continue;
      const Block& block = *next->second;
      const auto initializer = initializers_.find(block.name);
      if (initializer == initializers_.end()) continue;
      const MapRow& bytes = map_.rows[initializer->second];
      if (bytes.size < block.range.size || bytes.size > block.range.size + 3) continue;
      shared.insert(initializer->second);
      MapRow& copy = mirrored.emplace_back(row);
      copy.address += bytes.address - block.range.address;
      copy.section = bytes.section;
    }
    for (const MapRow& row : mirrored) map_.add_row(row);
    for (const auto& [block, index] : initializers_) {
      if (shared.contains(index)) continue;
      const MapRow& row = map_.rows[index];
      map_.symbols.push_back({kPackedInitialValues, row.address, row.size, row.section});
    }
  }

  // `CmdInit    0x080097e9    0x46  Code  Gb  cmd.o [1]`
  void read_entries() {
    std::vector<MapSymbol> symbols;
    std::string_view long_name;
    for (std::string_view line; lines_.next(line) && !line.starts_with('['); long_name = line) {
      auto entry = entry_in(line);
      if (!entry) continue;
      const std::string_view type = take_word(entry->rest);
      if (type != "Code" && type != "Data") continue;
      symbols.push_back({entry->head.empty() ? long_name : entry->head, entry->address,
                         entry->size.value_or(0), kNoIndex, first_word(entry->rest) == "Lc",
                         type == "Data"});
    }
    add_listed_symbols(map_, symbols);
  }

  Lines& lines_;
  ParsedMap& map_;
  std::map<std::string_view, std::string_view> footnotes_;
  std::vector<std::pair<AddressRange, Index>> ranges_;
  std::vector<Block> blocks_;
  // The row of each block's initializer bytes.
  std::map<std::string_view, std::size_t> initializers_;
  std::string path_;

  std::string_view group_;
  bool absolute_ = false;
  Part part_ = Part::ReadOnly;
  Index section_ = kNoIndex;
  Address listed_to_ = 0;
};

void parse(Lines& lines, ParsedMap& map) {
  map.layout = Layout::ElfAddresses;
  map.states_flags = true;
  IarReader(lines, map).read();
}

}  // namespace

const Dialect kIarDialect = {Linker::Iar, recognises, parse};

}  // namespace sizediff

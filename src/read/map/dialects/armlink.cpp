// Arm's armlink (Keil MDK), of Arm Compiler 5 and 6. An execution region stands for an output
// section, and is cut in parts where its rows go from read-only to initialised to zero.
#include <unordered_map>

#include "base/fail.h"
#include "read/image.h"
#include "read/map/dialects/dialect.h"

namespace sizediff {
namespace {

constexpr std::string_view kMapHeading = "Memory Map of the image";
constexpr std::uint64_t kNoLimit = 0xffffffff;

bool recognises(std::string_view line) {
  return line == kMapHeading || line == "Image Symbol Table" || line == "Image component sizes" ||
         (line.starts_with("Component: ") && contains(line, "Tool: armlink"));
}

// From `ER_IROM1 (Exec base: 0x08000000, Load base: 0x08000000, Size: 0x43cc, Max: 0x8000, ...)`.
struct RegionLine {
  std::string_view name;
  Address base = 0;
  std::optional<Address> load_base;
  std::uint64_t size = 0;
  std::uint64_t limit = kNoLimit;
  std::optional<std::uint64_t> compressed;
};

std::optional<RegionLine> region_in(std::string_view text) {
  const auto figure = [&](std::string_view label) {
    const std::string_view rest = after(text, label);
    return number_in(rest.substr(0, rest.find_first_of(",)]")), Notation::HexWith0x);
  };
  const auto base = figure("(Base: ") ? figure("(Base: ") : figure("Exec base: ");
  const auto size = figure("Size: ");
  if (!base || !size) return std::nullopt;
  return RegionLine{
      first_word(text),     *base, figure("Load base: "), *size, figure("Max: ").value_or(kNoLimit),
      figure("COMPRESSED[")};
}

enum class Part : std::uint8_t { None, ReadOnly, Initialised, Zero };

class ArmlinkReader {
 public:
  ArmlinkReader(Lines& lines, ParsedMap& map) : lines_(lines), map_(map) {}

  void read() {
    bool in_symbols = false;
    for (std::string_view line; lines_.next(line);) {
      line = trimmed(line);
      if (line == kMapHeading) return read_memory_map();
      in_symbols = in_symbols || line == "Image Symbol Table";
      if (take_prefix(line, "Removing ")) {
        read_removal(line);
      } else if (in_symbols) {
        read_symbol(line);
      }
    }
    fail("{} is from armlink, but has no \"{}\". It is cut short, or the link lacked --map.",
         map_.text.path(), kMapHeading);
  }

 private:
  // `main.o(.rev16_text), (4 bytes).`
  void read_removal(std::string_view text) {
    map_.lists_discarded = map_.removes_unused = true;
    const std::string_view input = before(text, ", (");
    const std::size_t open = last_group_of(input);
    const auto size = number_in(first_word(after(text, ", (")), Notation::Decimal);
    if (size && open != std::string_view::npos) {
      removals_.emplace_back(input.substr(0, open), std::min(*size, kLargestInput));
    }
  }

  // `main    0x080001d9   Thumb Code    20  main.o(i.main)`
  void read_symbol(std::string_view line) {
    if (line == "Global Symbols") local_ = false;
    const std::size_t numbers = line.find(" 0x");
    if (numbers == std::string_view::npos) return;
    const std::string_view name = trimmed(line.substr(0, numbers));
    line.remove_prefix(numbers);
    const auto address = take_number(line, Notation::HexWith0x);
    take_number(line, Notation::Decimal);  // the overlay
    std::string_view type = take_word(line);
    if (type == "Thumb" || type == "ARM" || type == "A64") type = take_word(line);
    const auto size = take_number(line, Notation::Decimal);
    if (!address || !size || (type != "Code" && (type != "Data" || *size == 0))) return;
    if (name.starts_with(".L") || name.starts_with("__lit__") || name.starts_with("__arm_cp."))
      return;
    symbols_.push_back({name, *address, *size, kNoIndex, local_, type == "Data"});
  }

  void read_memory_map() {
    for (std::string_view line; lines_.next(line);) {
      line = trimmed(line);
      map_.complete = line.starts_with("=====") || line == "Image component sizes";
      if (map_.complete) break;
      if (!line.empty() && !read_map_line(line)) map_.note_unread(lines_.number(), section_);
    }
    // With --map alone nothing follows the last row. A program has some writable data, and by
    // then its load region is full and each symbol has a place.
    const bool at_an_end = part_ == Part::Zero && listed_to_ == region_end();
    close_region();
    add_listed_symbols(map_, symbols_);
    map_.complete |=
        at_an_end && load_address_ + 3 >= load_end_ && map_.symbols.size() == symbols_.size();
    add_removals();
  }

  bool read_map_line(std::string_view line) {
    if (take_prefix(line, "Load Region ")) return open_load_region(region_in(line));
    if (take_prefix(line, "Execution Region ")) return open_region(region_in(line));
    if (line.starts_with("0x")) return read_row(line);
    return line.starts_with("Image Entry point") || contains(line, " Addr ") ||
           line.starts_with("****");
  }

  Index add_memory(const RegionLine& region, std::uint64_t used) {
    if (region.limit == kNoLimit || (region.limit == 0 && used == 0)) return kNoIndex;
    map_.add_region({std::string(region.name), region.base, region.limit, used});
    return static_cast<Index>(map_.regions.size() - 1);
  }

  bool open_load_region(const std::optional<RegionLine>& region) {
    close_region();
    if (!region) return false;
    load_address_ = region->base;
    load_end_ = region->base + region->compressed.value_or(region->size);
    stored_in_ = add_memory(*region, region->compressed.value_or(region->size));
    return true;
  }

  bool open_region(const std::optional<RegionLine>& region) {
    close_region();
    if (!region || region->size > ~region->base) return false;
    region_ = *region;
    load_address_ = region_.load_base.value_or(load_address_);
    // One that runs where it is stored is a part of its load region, and no memory of its own.
    const bool in_place = load_address_ == region_.base && region_.size <= region_.limit;
    runs_in_ = in_place ? stored_in_ : add_memory(region_, region_.size);
    if (region_.compressed) {
      const Index packed = map_.add_section({.name = region_.name,
                                             .address = load_address_,
                                             .load_address = load_address_,
                                             .size = *region_.compressed,
                                             .stored_in = stored_in_});
      map_.add_row({kPackedInitialValues, load_address_, *region_.compressed, packed});
      symbols_.push_back({kPackedInitialValues, load_address_, *region_.compressed});
      load_address_ += *region_.compressed;
    }
    return true;
  }

  void close_region() {
    if (region_.size > 0 && section_ == kNoIndex) open_part(Part::ReadOnly, region_.base);
    add_padding(region_end());
    close_part(region_end());
    region_ = {};
  }

  Address region_end() const { return region_.base + region_.size; }

  // A part reaches to the end of its region until the next one opens.
  void open_part(Part part, Address address) {
    close_part(address);
    part_ = part;
    const bool stored =
        part == Part::ReadOnly || (part == Part::Initialised && !region_.compressed);
    section_ = map_.add_section({.name = region_.name,
                                 .address = address,
                                 .load_address = stored ? load_address_ : address,
                                 .size = region_end() - address,
                                 .content = part == Part::Zero ? Content::Zero : Content::Data,
                                 .stored = stored,
                                 .writable = part != Part::ReadOnly,
                                 .stored_in = stored ? stored_in_ : kNoIndex,
                                 .runs_in = runs_in_});
  }

  void close_part(Address end) {
    if (section_ != kNoIndex) {
      MapSection& section = map_.sections[section_];
      section.size = end - section.address;
      if (section.stored) load_address_ += section.size;
    }
    section_ = kNoIndex;
    part_ = Part::None;
  }

  // `0x080000c0  [0x080000c0]  0x00000004   Code   RO   4635  * .text   mc_p.l(entry.o)`
  bool read_row(std::string_view line) {
    const auto address = take_number(line, Notation::HexWith0x);
    std::string_view size_word = take_word(line);
    if (first_word(line).starts_with("0x")) size_word = take_word(line);
    const auto size = number_in(size_word, Notation::HexWith0x);
    const std::string_view type = take_word(line);
    if (!address || !size) return false;
    if (type == "PAD") padding_ = {*address, *size};
    if (type == "PAD" || *size == 0) return true;
    const bool writable = take_word(line) == "RW";
    const bool code = type == "Code" || type == "Ven";
    if (!(code || type == "Data" || type == "Zero") || !take_number(line, Notation::Decimal))
      return false;
    std::string_view name = take_word(line);
    if (name == "*") name = take_word(line);
    const std::string_view object = trimmed(line);
    const Address start = section_ == kNoIndex ? region_.base : listed_to_;
    if (object.empty() || *address < start || *address >= region_end()) return false;

    const Part part = type == "Zero" ? Part::Zero : writable ? Part::Initialised : Part::ReadOnly;
    Address gap = start;
    if (part != part_) {
      // Stored bytes are rounded up to a whole word.
      if (section_ != kNoIndex) gap = std::min(*address, (start + 3) & ~Address{3});
      add_padding(gap);
      open_part(part, gap);
    }
    if (section_ == kNoIndex) return false;
    add_padding(*address);
    if (code && part == Part::ReadOnly) map_.sections[section_].content = Content::Code;
    map_.add_row(
        {name, *address, *size, section_,
         object.starts_with("anon$$obj") ? kNoIndex : map_.objects.named(object),
         code ? SectionKind::Code : data_kind_of(name == ".conststring" ? ".rodata.str" : name)});
    listed_to_ = *address + std::min(*size, region_end() - *address);
    return true;
  }

  // A PAD row can straddle two parts.
  void add_padding(Address end) {
    if (padding_.size == 0 || padding_.address >= end || section_ == kNoIndex) return;
    const std::uint64_t size = std::min(padding_.size, end - padding_.address);
    map_.add_fill(section_, padding_.address, size);
    padding_ = {padding_.address + size, padding_.size - size};
  }

  // The list of removed sections names members without their library.
  void add_removals() {
    std::unordered_map<std::string, Index> by_member;
    for (Index i = 0; i < map_.objects.size(); ++i) by_member.emplace(map_.objects[i].member, i);
    for (const auto& [member, size] : removals_) {
      const auto known = by_member.find(std::string(member));
      const Index object = known != by_member.end() ? known->second : map_.objects.named(member);
      map_.objects[object].discarded += size;
    }
  }

  Lines& lines_;
  ParsedMap& map_;
  std::vector<std::pair<std::string_view, std::uint64_t>> removals_;
  std::vector<MapSymbol> symbols_;
  bool local_ = true;

  // The load region.
  Index stored_in_ = kNoIndex;
  Address load_address_ = 0;
  Address load_end_ = 0;
  // The execution region, and its open part.
  RegionLine region_;
  Index runs_in_ = kNoIndex;
  Part part_ = Part::None;
  Index section_ = kNoIndex;
  Address listed_to_ = 0;
  AddressRange padding_;
};

void parse(Lines& lines, ParsedMap& map) {
  map.layout = Layout::ElfAddresses;
  map.states_flags = true;
  map.processor = Processor::Arm;
  ArmlinkReader(lines, map).read();
}

}  // namespace

const Dialect kArmlinkDialect = {Linker::Armlink, recognises, parse};

}  // namespace sizediff

#include "read/map/linker_map.h"

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/stage_timer.h"
#include "read/link_flags.h"
#include "read/map/belonging.h"
#include "read/map/map_symbols.h"
#include "read/map/map_text.h"
#include "read/map/parse_map.h"
#include "read/map/section_flags.h"
#include "read/memory/count_ram.h"
#include "read/memory/region_use.h"
#include "read/readers.h"

namespace sizediff {
namespace {

constexpr std::size_t kLongestOverhang = 4096;

// Carries what a map says over to the sections of an image.
class Placement {
 public:
  Placement(const ParsedMap& map, const Image& image, std::vector<Index> partners)
      : map_(map), image_(image), partners_(std::move(partners)) {
    if (map.layout != Layout::ElfSections && image.provenance.kind != BuildKind::MapAlone) {
      by_address_ = finder_of(image);
    }
  }

  const std::vector<Index>& partners() const { return partners_; }

  // Gives the claim the image's section and address. False if the image has no such place.
  template <typename Claim>
  bool move(Claim& claim) const {
    const Index partner = by_address_ ? by_address_->at(claim.address) : partners_[claim.section];
    if (partner == kNoIndex) return false;
    const Section& real = image_.sections[partner];
    if (!by_address_) {
      const MapSection& listed = map_.sections[claim.section];
      // Debug sections may have been compressed since, and the dynamic linker's tables rewritten.
      if (listed.size != real.size) return false;
      claim.address += real.address - listed.address;
    }
    claim.section = partner;
    const std::uint64_t offset = claim.address - real.address;
    return offset < real.size && claim.size <= real.size - offset;
  }

  template <typename Claim>
  std::vector<Claim> moved(std::vector<Claim> claims) const {
    std::size_t kept = 0;
    for (Claim& claim : claims) {
      if (move(claim)) claims[kept++] = claim;
    }
    claims.resize(kept);
    return claims;
  }

 private:
  const ParsedMap& map_;
  const Image& image_;
  std::vector<Index> partners_;
  std::optional<SectionFinder> by_address_;
};

// lld does not say whether what it merged is strings or constants, but the bytes do.
bool holds_text(Bytes bytes) {
  const auto is_text = [](std::uint8_t c) { return (c >= ' ' && c < 0x7f) || c == '\n'; };
  const auto text = std::count_if(bytes.begin(), bytes.end(), is_text);
  const auto zeros = std::count(bytes.begin(), bytes.end(), 0);
  const auto size = std::ssize(bytes);
  return bytes.back() == 0 && text > zeros && (size - text - zeros) * 20 <= size;
}

// The names that the map made must live as long as the image.
std::string_view lasting(std::string_view name, const ParsedMap& map, Image& image) {
  const std::string_view text = map.text.text();
  const bool in_text = std::less_equal<>()(text.data(), name.data()) &&
                       std::less<>()(name.data(), text.data() + text.size());
  return in_text ? name : image.texts[image.texts.intern(name)];
}

void add_input_sections(Image& image, const ParsedMap& map, const Placement& placement) {
  image.input_sections.reserve(map.rows.size());
  for (const MapRow& row : map.rows) {
    InputSection input{row.name, row.address, row.size, row.section, row.object};
    if (!placement.move(input)) continue;
    const Section& section = image.sections[input.section];
    input.content = content_of_row(row, section.content);
    if (row.object == kNoIndex && row.name == ".rodata" && !section.bytes.empty()) {
      const Bytes bytes = section.bytes.subspan(input.address - section.address, input.size);
      input.content = holds_text(bytes) ? Content::String : Content::Data;
    }
    if (input.content == Content::String && !section.bytes.empty()) {
      // A string that runs on into another part of a pool stays whole.
      const std::string_view rest =
          as_text(section.bytes).substr(input.address - section.address + input.size - 1);
      const std::size_t end = rest.substr(0, kLongestOverhang).find('\0');
      if (end != std::string_view::npos) input.size += end;
    }
    // The vendors' compilers have other ways than -ffunction-sections to let the linker drop code.
    if (input.content == Content::Code && row.object != kNoIndex && !map.states_flags) {
      ++image.provenance.code_input_sections;
      if (!symbol_in_section_name(row.name).symbol.empty()) {
        ++image.provenance.function_input_sections;
      }
    }
    input.name = lasting(input.name, map, image);
    image.input_sections.push_back(input);
  }
}

void add_map_regions(Image& image, const ParsedMap& map, const Placement& placement) {
  for (Index i = 0; i < map.sections.size(); ++i) {
    const Index partner = placement.partners()[i];
    if (partner == kNoIndex) continue;
    const MapSection& listed = map.sections[i];
    Section& section = image.sections[partner];
    if (!map.states_flags) {
      section.load_address = section.address + (listed.load_address - listed.address);
    }
    if (listed.stored_in != kNoIndex) section.stored_in = listed.stored_in;
    if (listed.runs_in != kNoIndex) section.runs_in = listed.runs_in;
  }
  if (map.states_flags) {
    image.provenance.regions = map.regions;
  } else {
    fill_regions(image, map.regions);
  }
}

void add_symbols(Image& image, const ParsedMap& map, const std::vector<Symbol>& symbols) {
  // A dynamic symbol has its true name and size.
  std::vector<std::pair<Index, Address>> known;
  for (const Symbol& symbol : image.symbols) {
    if (symbol.size > 0) known.emplace_back(symbol.section, symbol.address);
  }
  std::sort(known.begin(), known.end());
  image.symbols.reserve(image.symbols.size() + symbols.size());
  for (Symbol symbol : symbols) {
    if (std::binary_search(known.begin(), known.end(), std::pair(symbol.section, symbol.address))) {
      continue;
    }
    symbol.name = lasting(symbol.name, map, image);
    image.symbols.push_back(symbol);
  }
}

// Start-up code sets a stack or a heap aside as an input section, with at most a mark at its end.
void name_reserved_inputs(Image& image) {
  std::map<std::pair<Index, Address>, const InputSection*> unnamed;
  for (const InputSection& input : image.input_sections) {
    if (input.content == Content::Zero && input.object != kNoIndex &&
        names_stack_or_heap(input.name) && symbol_in_section_name(input.name).symbol.empty()) {
      unnamed[{input.section, input.address}] = &input;
    }
  }
  for (const Symbol& symbol : image.symbols) {
    if (!unnamed.empty() && (symbol.size > 0 || !names_an_end(symbol.name))) {
      unnamed.erase({symbol.section, symbol.address});
    }
  }
  for (const auto& [place, input] : unnamed) {
    image.symbols.push_back({.name = input->name,
                             .address = input->address,
                             .size = input->size,
                             .section = input->section,
                             .kind = SymbolKind::Variable,
                             .local = true});
  }
}

// A file without section headers has only addresses in common with its map.
void keep_to_addresses(ParsedMap& map) {
  map.layout = Layout::ElfAddresses;
  for (MapSection& section : map.sections) {
    if (kind_of_section(section.name) == SectionKind::NotLoaded ||
        section.name.starts_with(".tbss")) {
      section = {.name = section.name, .address = ~Address{0}, .allocated = false};
    }
  }
  const auto is_nowhere = [&](const auto& it) { return !map.sections[it.section].allocated; };
  std::erase_if(map.rows, is_nowhere);
  std::erase_if(map.symbols, is_nowhere);
}

// What a map adds whether or not there is an ELF file.
void add_link(Image& image, ParsedMap& map, const Placement& placement, const BuildPaths& paths) {
  add_input_sections(image, map, placement);
  name_reserved_inputs(image);
  add_map_regions(image, map, placement);
  note_symbols_listed(map);
  image.objects = map.objects.release();
  image.files.push_back(map.text);
  Provenance& provenance = image.provenance;
  provenance.map_path = map.text.path();
  provenance.detail.map = true;
  provenance.linker = map.linker;
  provenance.lists_discarded = map.lists_discarded;
  provenance.removes_unused = map.removes_unused;
  provenance.warnings.insert(provenance.warnings.end(), map.warnings.begin(), map.warnings.end());
  if (!map.regions.empty() && !paths.regions.empty()) {
    provenance.warnings.push_back(
        {fmt::format("{} has its own memory regions, so --region is not used.", map.text.path()),
         WarningKind::RegionsUnused});
  }
}

Section section_of(const MapSection& listed) {
  Section section;
  section.name = path_as_utf8(listed.name);
  section.address = listed.address;
  section.size = listed.size;
  section.content = listed.content;
  section.measures =
      MeasureSet{}.with(Measure::Load, listed.stored).with(Measure::Ram, listed.writable);
  section.writable = listed.writable;
  section.mapped = !listed.name.starts_with(".tbss") && !listed.reservation;
  section.purpose = purpose_by_name(listed.name);
  section.load_address = listed.load_address;
  section.reservation = listed.reservation;
  section.in_doubt = listed.in_doubt;
  return section;
}

// Of overlays, which share their addresses, only the first is mapped.
void unmap_overlays(std::vector<Section>& sections) {
  std::vector<Section*> mapped;
  for (Section& section : sections) {
    if (section.mapped) mapped.push_back(&section);
  }
  std::stable_sort(mapped.begin(), mapped.end(),
                   [](const Section* a, const Section* b) { return a->address < b->address; });
  Address taken = 0;
  for (Section* section : mapped) {
    section->mapped = section->address >= taken;
    if (section->mapped) taken = section->address + section->size;
  }
}

}  // namespace

bool looks_like_map(const InputFile& file) {
  try {
    return holds_map(plain_text_of(file).text());
  } catch (const Error&) {
    return false;
  }
}

Image read_map_alone(const InputFile& file, const BuildPaths& paths, const KnownSections& known) {
  const StageTimer timer("read map");
  ParsedMap map = parse_map(file);
  if (!map.states_flags)
    infer_section_flags(map, map.regions.empty() ? paths.regions : map.regions, known);

  Image image;
  image.provenance.path = paths.path;
  image.provenance.kind = BuildKind::MapAlone;
  image.provenance.detail = {.contents = false, .debug_info = false, .code = false};
  image.provenance.measures = MeasureSet{}.with(Measure::Load).with(Measure::Ram);
  image.provenance.processor = map.processor;
  // The others link for 32-bit processors, or for Windows.
  const bool may_be_wide = map.layout == Layout::ElfSections || map.linker == Linker::Apple;
  image.target.convention.long_size = may_be_wide ? map.long_size : 4;
  std::vector<Index> partners;
  for (const MapSection& listed : map.sections) {
    const bool counts = listed.allocated && listed.size > 0;
    partners.push_back(counts ? static_cast<Index>(image.sections.size()) : kNoIndex);
    if (!counts) continue;
    image.sections.push_back(section_of(listed));
  }
  unmap_overlays(image.sections);

  const Placement placement(map, image, std::move(partners));
  MapSymbols found = symbols_of(map, Reach::ToNextSymbol);
  add_symbols(image, map, placement.moved(std::move(found.symbols)));
  image.attachments = placement.moved(std::move(found.attachments));
  add_link(image, map, placement, paths);
  if (map.regions.empty()) fill_regions(image, paths.regions);
  if (map.layout != Layout::NotElf) count_ram(image);
  return image;
}

KnownSections known_sections_of(const Image& image) {
  KnownSections known;
  for (const Section& section : image.sections) known.emplace(section.name, section.measures);
  return known;
}

void add_map(Image& image, const InputFile& file, const BuildPaths& paths, const MapFit& fit) {
  const StageTimer timer("read map");
  ParsedMap map = parse_map(file);
  if (image.provenance.processor != Processor::Unknown) map.processor = image.provenance.processor;
  const Linker linker = image.provenance.linker;
  const auto refuse_if = [&](const std::optional<std::string>& difference) {
    if (!difference) return;
    fail(
        "{0} does not belong to {1}: {2}.\n"
        "Link again with {4}{0}, or pass the right map with {3}. "
        "If the link failed and left an older {1}, pass the map alone in its place.",
        file.path(), paths.path, *difference, paths.map_option, flags_of(linker).map);
  };
  if (map.layout == Layout::ElfSections &&
      (fit || find_warning(image.provenance.warnings, WarningKind::NoSectionHeaders) != nullptr)) {
    keep_to_addresses(map);
  }
  if (fit) refuse_if(fit(map));
  const Placement placement(map, image, pair_sections(map, image));
  for (Index i = 0; i < map.sections.size() && !map.states_flags; ++i) {
    const Index partner = placement.partners()[i];
    if (partner != kNoIndex) map.sections[i].content = image.sections[partner].content;
  }
  const std::vector<Symbol> symbols = placement.moved(symbols_of(map, Reach::Open).symbols);
  refuse_if(fit ? symbol_difference(symbols, image, "file")
                : first_difference(map, placement.partners(), symbols, image));
  if (!image.provenance.detail.symbol_table) add_symbols(image, map, symbols);
  if (image.target.global_pointer == 0) image.target.global_pointer = map.global_pointer;
  add_link(image, map, placement, paths);
  // lld writes the maps of the linkers that it stands in for.
  if (fit) image.provenance.linker = linker;
}

const Reader kMapReader = {looks_like_map,
                           [](BuildFiles& files) {
                             refuse_companions(files.paths, "a linker map");
                             files.kind = BuildKind::MapAlone;
                             files.detail = {.contents = false, .debug_info = false, .code = false};
                           },
                           [](const BuildFiles& files, const Detail& detail) {
                             Image image =
                                 read_map_alone(files.file, files.paths, files.known_sections);
                             image.provenance.detail = detail;
                             return image;
                           }};

}  // namespace sizediff

#include "read/map/section_flags.h"

#include <algorithm>
#include <array>

#include "read/map/lines.h"

namespace sizediff {
namespace {

using enum SectionKind;

// The most that alignment is taken to put between a section and the next.
constexpr std::uint64_t kLargestGap = 4096;

// Microcontrollers keep their banks of flash side by side, and all their RAM in one part of the
// address space: 512 MiB on Cortex-M.
constexpr std::uint64_t kSameFlash = 16 << 20;
constexpr std::uint64_t kSameKindOfMemory = 512 << 20;

bool is_within(Address a, Address b, std::uint64_t distance) {
  return std::max(a, b) - std::min(a, b) < distance;
}

// The bytes of a section's rows by kind, without fill.
struct Makeup {
  std::array<std::uint64_t, kSectionKindCount> bytes{};
  std::uint64_t total = 0;

  std::uint64_t of(SectionKind kind) const { return bytes[static_cast<std::size_t>(kind)]; }
  bool is_nameless() const { return of(Unknown) + of(Zeros) == total; }
  SectionKind commonest() const {
    return static_cast<SectionKind>(std::max_element(bytes.begin(), bytes.end()) - bytes.begin());
  }
};

class Inference {
 public:
  explicit Inference(ParsedMap& map) : map_(map), makeups_(map.sections.size()) {
    for (const MapRow& row : map.rows) {
      if (row.fill) continue;
      makeups_[row.section].bytes[static_cast<std::size_t>(row.kind)] += row.size;
      makeups_[row.section].total += row.size;
    }
  }

  void run() {
    for (Index i = 0; i < map_.sections.size(); ++i) {
      map_.sections[i].allocated = is_allocated(i);
      if (map_.sections[i].allocated && map_.sections[i].size > 0) previous_ = i;
    }
    find_image_store();
    previous_ = kNoIndex;
    for (Index i = 0; i < map_.sections.size(); ++i) {
      MapSection& section = map_.sections[i];
      section.stored = section.allocated && is_stored(i);
      section.content = content_of(kind_of(i));
      section.writable = section.allocated && is_writable(i);
      if (section.allocated && section.size > 0) previous_ = i;
      if (section.allocated && makeups_[i].total > 0) after_copied_ = section.is_copied();
    }
  }

 private:
  // What is not loaded has the address 0, but so have a vector table and tightly coupled memory.
  bool is_allocated(Index i) const {
    const MapSection& section = map_.sections[i];
    const SectionKind kind = kind_of_section(section.name);
    if (kind == NotLoaded) return false;
    if (section.address != 0 || section.is_copied()) return true;
    if (kind == Tables || kind == Relocations) return previous_ == kNoIndex;
    const Makeup& makeup = makeups_[i];
    if (makeup.of(NotLoaded) > 0) return false;
    return kind != Unknown || makeup.of(Unknown) < makeup.total || previous_ == kNoIndex ||
           is_followed_closely(i) || (region_at(0) != kNoIndex && contains(section.name, "vec"));
  }

  bool is_followed_closely(Index i) const {
    if (i + 1 == map_.sections.size()) return false;
    const Address next = map_.sections[i + 1].address;
    return next != 0 && next - map_.sections[i].size < kLargestGap;
  }

  // Where start-up code copies variables from flash, the image lies in that flash, and
  // wherever code runs without being copied.
  void find_image_store() {
    stores_image_.assign(map_.regions.size(), false);
    is_copied_to_.assign(map_.regions.size(), false);
    for (const MapSection& section : map_.sections) {
      if (!section.allocated || !section.is_copied()) continue;
      const Index from = region_at(section.load_address);
      const Index to = region_at(section.address);
      if (from == to && from != kNoIndex) continue;
      if (!copies_) first_copy_ = section;
      copies_ = true;
      if (from != kNoIndex) stores_image_[from] = true;
      if (to != kNoIndex) is_copied_to_[to] = true;
    }
    for (Index i = 0; i < makeups_.size(); ++i) {
      const MapSection& section = map_.sections[i];
      const Index region = region_at(section.address);
      if (!section.is_copied() && makeups_[i].of(Code) > 0 && region != kNoIndex) {
        stores_image_[region] = true;
      }
    }
  }

  bool is_stored(Index i) const {
    const MapSection& section = map_.sections[i];
    const Makeup& makeup = makeups_[i];
    const SectionKind kind = kind_of_section(section.name);
    // The rows of the last section may be cut off.
    if (!map_.complete && i + 1 == map_.sections.size() && makeup.total == 0) return kind != Zeros;
    if (makeup.of(Zeros) == makeup.total || shares_load_address(i)) return false;
    if (kind == Zeros) return makeup.of(Code) + makeup.of(Variables) > 0 && !says_noload(section);
    if (kind != Unknown || !makeup.is_nameless()) return true;
    // Only (NOLOAD), which the map does not show, or the input sections' own type can tell now.
    const bool after_zeros = previous_ != kNoIndex && !map_.sections[previous_].stored;
    if (is_named_for_scratch(section.name) && (after_zeros || !section.is_copied())) return false;
    if (section.is_copied() && after_zeros && may_inherit_load_address(section)) {
      return map_.loaded_by_name.contains(section.name);
    }
    return section.is_copied() || !copies_ || !lies_in_ram(section);
  }

  // Without AT, a section takes after the one before it in its region.
  bool may_inherit_load_address(const MapSection& section) const {
    const MapSection& previous = map_.sections[previous_];
    const bool opens_region =
        section.address - (previous.address + previous.size) >= kUsualGap &&
        std::any_of(map_.regions.begin(), map_.regions.end(),
                    [&](const Region& region) { return region.origin == section.address; });
    return after_copied_ && follows_previous(section) && !opens_region;
  }

  static bool says_noload(const MapSection& section) {
    return name_has_word(section.name, "noload") || name_has_word(section.name, "noinit");
  }

  static bool is_named_for_scratch(std::string_view name) {
    return name_has_word(name, "heap") || name_has_word(name, "stack") ||
           name_has_word(name, "dummy") || name_has_word(name, "uninitialized");
  }

  // A section that stores nothing leaves its load address to the next.
  bool shares_load_address(Index i) const {
    const MapSection& section = map_.sections[i];
    if (!section.is_copied() || i + 1 == map_.sections.size()) return false;
    const MapSection& next = map_.sections[i + 1];
    return next.allocated && next.size > 0 &&
           next.load_address - section.load_address < section.size;
  }

  bool lies_in_ram(const MapSection& section) const {
    const Index region = region_at(section.address);
    if (region != kNoIndex) {
      if (stores_image_[region] || map_.regions[region].access == RegionAccess::ReadOnly)
        return false;
      if (is_copied_to_[region]) return true;
    }
    if (previous_ != kNoIndex && follows_previous(section))
      return map_.sections[previous_].writable;
    if (is_within(section.address, first_copy_.load_address, kSameFlash)) return false;
    return is_within(section.address, first_copy_.address, kSameKindOfMemory) ||
           (region != kNoIndex && map_.regions[region].access == RegionAccess::Writable);
  }

  bool follows_previous(const MapSection& section) const {
    const MapSection& previous = map_.sections[previous_];
    return section.address - previous.address < previous.size + kLargestGap;
  }

  SectionKind kind_of(Index i) const {
    const MapSection& section = map_.sections[i];
    if (!section.allocated) return NotLoaded;
    if (!section.stored) return Zeros;
    SectionKind kind = kind_of_section(section.name);
    if (kind == Unknown || kind == Zeros) kind = makeups_[i].commonest();
    return kind == Zeros ? Variables : kind;
  }

  bool is_writable(Index i) const {
    const MapSection& section = map_.sections[i];
    const Index region = region_at(section.address);
    const RegionAccess access =
        region == kNoIndex ? RegionAccess::Unknown : map_.regions[region].access;
    const bool is_data = section.name == ".data" || section.name == ".bss";
    if (access == RegionAccess::ReadOnly && !is_data && !section.is_copied()) return false;
    // An empty dummy section only steps over addresses that another bus uses.
    if (!section.stored) {
      return makeups_[i].total > 0 || !name_has_word(section.name, "dummy") ||
             name_has_word(section.name, "stack") || name_has_word(section.name, "heap");
    }
    const SectionKind kind = section.name == ".dynamic" ? Variables : kind_of(i);
    if (kind != Variables && kind != Unknown) return false;
    if (section.is_copied() || is_data) return true;
    if (copies_) return lies_in_ram(section);
    if (kind == Variables) return true;
    if (previous_ != kNoIndex && follows_previous(section))
      return map_.sections[previous_].writable;
    return access == RegionAccess::Writable && previous_ != kNoIndex;
  }

  Index region_at(Address address) const {
    for (Index i = 0; i < map_.regions.size(); ++i) {
      if (address - map_.regions[i].origin < map_.regions[i].length) return i;
    }
    return kNoIndex;
  }

  ParsedMap& map_;
  std::vector<Makeup> makeups_;
  // The last allocated section that has a size.
  Index previous_ = kNoIndex;
  // Whether the last one that has input sections is copied.
  bool after_copied_ = false;
  bool copies_ = false;
  MapSection first_copy_;
  std::vector<bool> stores_image_;
  std::vector<bool> is_copied_to_;
};

}  // namespace

void infer_section_flags(ParsedMap& map) { Inference(map).run(); }

}  // namespace sizediff

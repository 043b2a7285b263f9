#include "read/map/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "base/fail.h"
#include "base/prose.h"
#include "read/map/lines.h"
#include "read/map/section_flags.h"

namespace sizediff {
namespace {

// The most that alignment is taken to put between two sections of a region that has overflowed.
constexpr std::uint64_t kLargestGap = 64 << 10;

// A number as a linker script has it: decimal or 0x..., then K, M or G.
std::optional<std::uint64_t> script_number(std::string_view text) {
  text = trimmed(text);
  const bool hex = take_prefix(text, "0x") || take_prefix(text, "0X");
  int shift = 0;
  constexpr std::string_view kUnits = "KkMmGg";
  if (const std::size_t unit = text.find_first_of(kUnits); unit != std::string_view::npos) {
    const std::string_view rest = text.substr(unit + 1);
    if (!rest.empty() && rest != "B" && rest != "iB") return std::nullopt;
    shift = 10 * static_cast<int>(kUnits.find(text[unit]) / 2 + 1);
    text = trimmed(text.substr(0, unit));
  }
  const auto number = number_in(text, hex ? Notation::Hex : Notation::Decimal);
  if (!number || *number << shift >> shift != *number) return std::nullopt;
  return *number << shift;
}

// The linker counts a region as used up to the end of its last section, gaps and all. Where one
// overflows, its later sections lie outside it, or even in its neighbour.
class RegionFiller {
 public:
  explicit RegionFiller(std::vector<Region>& regions) : regions_(regions) {}

  // `inherits` says that the section seems to have its load address from the one before it, which
  // it can only within a region.
  Index place(Address address, std::uint64_t size, bool inherits = false) {
    Index chosen = kNoIndex;
    Fit best;
    for (Index i = 0; i < regions_.size(); ++i) {
      const Fit fit = fit_of(regions_[i], address, inherits);
      if (fit.place == Place::Outside || (chosen != kNoIndex && best <= fit)) continue;
      best = fit;
      chosen = i;
    }
    if (chosen == kNoIndex) return chosen;
    Region& region = regions_[chosen];
    region.used = std::max(region.used, address - region.origin + size);
    return chosen;
  }

 private:
  // The likeliest first. `Next` follows the region's last section, in it or once it has overflowed.
  enum class Place : std::uint8_t { Inherited, Next, Inside, PastEnd, Outside };

  // The lesser is the better: by place, by the gap that alignment must explain, and of regions that
  // lie in one another, by length.
  struct Fit {
    Place place = Place::Outside;
    std::uint64_t gap = 0;
    std::uint64_t length = 0;

    auto operator<=>(const Fit&) const = default;
  };

  static Fit fit_of(const Region& region, Address address, bool inherits) {
    if (address < region.origin) return {};
    const std::uint64_t offset = address - region.origin;
    const std::uint64_t gap = offset - region.used;
    // Alignment cannot skip more than it aligns to.
    const bool follows =
        gap == 0 || (offset > region.used && gap < kLargestGap && gap < (address & -address));
    if (!follows)
      return {offset < region.length ? Place::Inside : Place::Outside, 0, region.length};
    if (offset < region.length || region.used > region.length) {
      return {Place::Next, gap, region.length};
    }
    if (region.used == 0) return {};
    return {inherits && gap < kUsualGap ? Place::Inherited : Place::PastEnd, gap, region.length};
  }

  std::vector<Region>& regions_;
};

}  // namespace

Region parse_region(std::string_view text) {
  const std::string_view name = trimmed(before(text, "="));
  const auto origin = script_number(before(after(text, "="), ":"));
  const auto length = script_number(after(after(text, "="), ":"));
  if (name.empty() || !origin || !length || *length == 0 || *length - 1 > ~*origin) {
    fail("--region {} is not NAME=ORIGIN:LENGTH, as in FLASH=0x08000000:512K.", printable(text));
  }
  return {std::string(name), *origin, *length};
}

void add_regions(Image& image, std::span<const Region> regions,
                 std::span<const Address> load_addresses) {
  if (regions.empty() || !image.provenance.regions.empty()) return;
  image.provenance.regions.assign(regions.begin(), regions.end());
  for (Region& region : image.provenance.regions) region.used = 0;
  RegionFiller filler(image.provenance.regions);
  for (std::size_t i = 0; i < image.sections.size(); ++i) {
    Section& section = image.sections[i];
    const bool stored = section.measures.has(Measure::Load);
    if (section.size == 0 || !(stored || section.mapped || section.measures.has(Measure::Ram))) {
      continue;
    }
    // Each thread has its own .tbss, so it takes no addresses.
    const bool takes_room = !section.name.starts_with(".tbss");
    // Few scripts give a load address to what stores nothing.
    const bool inherits = !stored && load_addresses[i] != section.address;
    section.runs_in = filler.place(section.address, takes_room ? section.size : 0, inherits);
    if (!stored) continue;
    section.stored_in = load_addresses[i] == section.address
                            ? section.runs_in
                            : filler.place(load_addresses[i], section.size);
  }
}

}  // namespace sizediff

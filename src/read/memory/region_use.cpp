#include "read/memory/region_use.h"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "base/prose.h"
#include "read/map/section_flags.h"

namespace sizediff {
namespace {

// The most that alignment is taken to put between two sections of a region that has overflowed, and
// the most that it commonly does.
constexpr std::uint64_t kLargestGap = 64 << 10;
constexpr std::uint64_t kCommonGap = 256;

// Where a section runs, or where it is stored.
struct Span {
  Address address = 0;
  Section* section = nullptr;
  Index* region = nullptr;
  // It seems to have its load address from the section before it, which it can only within a
  // region.
  bool inherits = false;
};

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

// The linker counts a region as used up to the end of its last section, gaps and all. Where one
// overflows, its later sections lie outside it, or even in its neighbour.
Fit fit_of(const Region& region, const Span& span) {
  if (span.address < region.origin) return {};
  const std::uint64_t offset = span.address - region.origin;
  const std::uint64_t gap = offset - region.used;
  // Alignment cannot skip more than it aligns to.
  const bool follows = gap == 0 || (offset > region.used && gap < kLargestGap &&
                                    gap < (span.address & -span.address));
  if (!follows) return {offset < region.length ? Place::Inside : Place::Outside, 0, region.length};
  if (offset < region.length || region.used > region.length) {
    return {Place::Next, gap, region.length};
  }
  if (region.used == 0) return {};
  return {span.inherits && gap < kUsualGap ? Place::Inherited : Place::PastEnd, gap, region.length};
}

bool holds(const Region& region, Address address) {
  return address - region.origin < region.length;
}

// Sets the span's region. Returns another that it may as well belong to, if one of the two has
// overflowed.
Index choose_region(const std::vector<Region>& regions, const Span& span) {
  std::vector<std::pair<Fit, Index>> fits;
  for (Index i = 0; i < regions.size(); ++i) {
    const Fit fit = fit_of(regions[i], span);
    if (fit.place != Place::Outside) fits.emplace_back(fit, i);
  }
  if (fits.empty()) return kNoIndex;
  std::ranges::sort(fits);
  *span.region = fits[0].second;
  const auto rival = std::find_if(fits.begin() + 1, fits.end(), [&](const auto& it) {
    return it.first.place != Place::Inside && it.first.gap < kCommonGap &&
           !(holds(regions[it.second], span.address) && holds(regions[*span.region], span.address));
  });
  return rival == fits.end() ? kNoIndex : rival->second;
}

std::vector<Span> spans_of(Image& image) {
  const bool may_have_failed = image.provenance.kind == BuildKind::MapAlone;
  std::vector<Span> spans;
  for (Section& section : image.sections) {
    if (!takes_addresses(section)) continue;
    const bool stored = section.measures.has(Measure::Load);
    const bool copied = section.load_address != section.address;
    // Few scripts give a load address to what stores nothing.
    spans.push_back(
        {section.address, &section, &section.runs_in, may_have_failed && !stored && copied});
    if (stored && copied) spans.push_back({section.load_address, &section, &section.stored_in});
  }
  std::ranges::stable_sort(spans, {}, &Span::address);
  return spans;
}

// The linker gives a reservation's addresses to the next section again, so the room that it needs
// comes on top.
bool is_placed_over(const Span& reservation, std::span<const Span> spans) {
  const Section& own = *reservation.section;
  return std::ranges::any_of(spans, [&](const Span& other) {
    return (!other.section->reservation || other.section > &own) &&
           (other.address - own.address < own.size ||
            own.address - other.address < other.section->size);
  });
}

// A link does not fail over its reservations, so they fill a region at most.
void add_reservations(std::vector<Region>& regions, std::span<const Span> spans) {
  std::vector<std::uint64_t> ends(regions.size());
  std::vector<std::uint64_t> on_top(regions.size());
  for (const Span& span : spans) {
    const Index i = *span.region;
    if (!span.section->reservation || i == kNoIndex) continue;
    if (is_placed_over(span, spans)) {
      on_top[i] += span.section->size;
    } else {
      ends[i] = std::max(ends[i], span.address - regions[i].origin + span.section->size);
    }
  }
  for (Index i = 0; i < regions.size(); ++i) {
    Region& region = regions[i];
    const std::uint64_t wanted =
        std::min(std::max(region.used, ends[i]) + on_top[i], region.length);
    region.reserved = wanted - std::min(wanted, region.used);
    region.used += region.reserved;
  }
}

}  // namespace

Index region_at(std::span<const Region> regions, Address address) {
  const auto found =
      std::ranges::find_if(regions, [&](const Region& it) { return holds(it, address); });
  return found == regions.end() ? kNoIndex : static_cast<Index>(found - regions.begin());
}

bool takes_addresses(const Section& section) {
  if (section.reservation) return section.address != 0;
  const bool counts = section.measures.has(Measure::Load) || section.measures.has(Measure::Ram);
  return (counts || section.mapped) && !name_has_word(section.name, "tbss");
}

void fill_regions(Image& image, std::span<const Region> given) {
  std::vector<Region>& regions = image.provenance.regions;
  regions.assign(given.begin(), given.end());
  for (Region& region : regions) region.used = region.reserved = 0;
  if (regions.empty()) return;
  const std::vector<Span> spans = spans_of(image);
  bool warned = image.provenance.kind != BuildKind::MapAlone;
  for (const Span& span : spans) {
    const Index rival = choose_region(regions, span);
    if (*span.region == kNoIndex || span.section->reservation) continue;
    Region& region = regions[*span.region];
    region.used = std::max(region.used, span.address - region.origin + span.section->size);
    if (rival == kNoIndex || std::exchange(warned, true)) continue;
    image.provenance.warnings.push_back({fmt::format(
        "{0} does not show whether {1} belongs to {2} or to {3}, as one is full to where "
        "the other goes on. It is counted in {2}.",
        image.provenance.path, printable(span.section->name), printable(region.name),
        printable(regions[rival].name))});
  }
  add_reservations(regions, spans);

  for (Section& section : image.sections) {
    if (name_has_word(section.name, "tbss")) section.runs_in = region_at(regions, section.address);
    if (section.measures.has(Measure::Load) && section.load_address == section.address) {
      section.stored_in = section.runs_in;
    } else if (section.in_doubt.has(Measure::Load) && section.stored_in == kNoIndex) {
      section.stored_in = region_at(regions, section.load_address);
    }
  }
}

}  // namespace sizediff

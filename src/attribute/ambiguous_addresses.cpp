#include "attribute/ambiguous_addresses.h"

#include <algorithm>

#include "read/map/section_names.h"

namespace sizediff {

EndMarkers::EndMarkers(const Image& image, std::span<const Symbol> symbols) {
  for (const Symbol& symbol : symbols) {
    if (symbol.size > 0 || symbol.kind == SymbolKind::Function || symbol.section == kNoIndex) {
      continue;
    }
    const Section& section = image.sections[symbol.section];
    // Any function may use both the first variable of .data and the one that follows it.
    if (!section.mapped || (section.writable && section.purpose == Purpose::General)) continue;
    if (symbol.address == section.address + section.size || names_an_end(symbol.name)) {
      ends_.emplace(symbol.address, symbol.section);
    } else {
      starts_.emplace(symbol.address, symbol.section);
    }
  }
}

bool EndMarkers::bound_a_list(Address start, Address end) const {
  const auto [first, last] = ends_.equal_range(end);
  return start < end && std::any_of(first, last, [&](auto it) {
           return starts_.contains({start, it.second});
         });
}

SharedAddresses::SharedAddresses(const Image& image, const Layout& layout) : layout_(layout) {
  for (Index i = 0; i < image.sections.size(); ++i) {
    const Section& section = image.sections[i];
    if (section.mapped || section.content > Content::Data || !section.measures.has(Measure::Load) ||
        section.address == 0) {
      continue;
    }
    ranges_.push_back({section.address, section.size});
    for (const Extent& extent : layout.extents_in(i)) {
      if (extent.kind == ExtentKind::Body) hidden_.emplace(extent.address, extent.entity);
    }
  }
  std::ranges::sort(ranges_, {}, &AddressRange::address);
  // Each reaches as far as any before it, so that a look-up needs only the nearest.
  Address reach = 0;
  for (AddressRange& range : ranges_) {
    reach = std::max(reach, range.address + range.size);
    range.size = reach - range.address;
  }
}

bool SharedAddresses::cover(Address address) const {
  const auto above = std::ranges::upper_bound(ranges_, address, {}, &AddressRange::address);
  return above != ranges_.begin() && address - above[-1].address < above[-1].size;
}

Index SharedAddresses::resolve(Index from, Address target, Index found) const {
  if (!cover(target)) return found;
  const Extent* source = layout_.extent_at(layout_.entities[from].address);
  const Extent* there = layout_.extent_at(target);
  if (source != nullptr && there != nullptr && source->section == there->section) return found;
  const bool starts_there = found != kNoIndex && layout_.entities[found].address == target;
  if (hidden_.count(target) + (starts_there ? 1 : 0) != 1) return kNoIndex;
  return starts_there ? found : hidden_.find(target)->second;
}

}  // namespace sizediff

#include "code/layout/layout.h"

#include <algorithm>

#include "base/stage_timer.h"
#include "code/layout/linkage.h"
#include "code/layout/symbol_extents.h"
#include "code/layout/unnamed_functions.h"
#include "code/memory/page_meter.h"

namespace sizediff {
namespace {

// A linker script can put exception tables in .text or .rodata, where they would pass for nameless
// functions or data.
void reserve_attachments(const Memory& memory, Layout& layout) {
  const Image& image = memory.image();
  std::vector<Attachment> inside;
  for (const Attachment& attachment : image.attachments) {
    const Section& section = image.sections[attachment.section];
    if (section.mapped && (section.content == Content::Code || section.content == Content::Data) &&
        section.purpose != Purpose::Stubs && section.purpose != Purpose::OffsetTable) {
      inside.push_back(attachment);
    }
  }
  std::sort(inside.begin(), inside.end(), is_placed_before<Attachment>);

  std::vector<Extent> reserved;
  for (auto next = inside.begin(); next != inside.end();) {
    const Index section = next->section;
    layout.for_each_gap(image, section, [&](Address start, Address end) {
      for (; next != inside.end() && next->section == section && next->address < end; ++next) {
        if (next->address < start || next->size == 0) continue;
        start = std::min(end, next->address + next->size);
        reserved.push_back(
            {next->address, start - next->address, section, kNoIndex, ExtentKind::Reserved});
      }
    });
    while (next != inside.end() && next->section == section) ++next;
  }
  layout.add_extents(std::move(reserved), memory);
}

}  // namespace

void Layout::add_extents(std::vector<Extent> more, const Memory& memory) {
  if (more.empty()) return;
  if (!std::is_sorted(more.begin(), more.end(), is_placed_before<Extent>)) {
    std::sort(more.begin(), more.end(), is_placed_before<Extent>);
  }
  if (extents_.empty()) {
    extents_ = std::move(more);
  } else {
    std::vector<Extent> merged(extents_.size() + more.size());
    std::merge(extents_.begin(), extents_.end(), more.begin(), more.end(), merged.begin(),
               is_placed_before<Extent>);
    extents_ = std::move(merged);
  }

  by_address_.clear();
  std::vector<Address> starts;
  starts.reserve(extents_.size());
  for (const Index section : memory.sections()) {
    for (const Extent& extent : extents_in(section)) {
      if (!starts.empty() && extent.address < starts.back()) continue;
      by_address_.push_back(static_cast<Index>(&extent - extents_.data()));
      starts.push_back(extent.address);
    }
  }
  index_ = AddressIndex(std::move(starts));
}

std::span<const Extent> Layout::extents_in(Index section) const {
  const auto first = std::partition_point(extents_.begin(), extents_.end(),
                                          [&](const Extent& e) { return e.section < section; });
  return {first, std::partition_point(first, extents_.end(),
                                      [&](const Extent& e) { return e.section == section; })};
}

Layout lay_out(const Memory& memory, const Placements& placements, std::vector<Symbol> symbols,
               std::vector<AddressRange> unwound_ranges) {
  const StageTimer timer("lay out");
  const PageMeter pages(memory.image());
  Layout layout;
  const FunctionBounds bounds(memory, placements, std::move(unwound_ranges));
  add_symbols(std::move(symbols), memory, placements, bounds, layout);
  reserve_attachments(memory, layout);
  add_unnamed_functions(memory, placements, bounds, layout);
  add_linkage(memory, layout);
  return layout;
}

}  // namespace sizediff

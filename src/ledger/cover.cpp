#include "ledger/cover.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/buckets.h"
#include "base/fail.h"
#include "base/prose.h"
#include "base/stage_timer.h"
#include "code/isa/code_padding.h"
#include "code/memory/page_meter.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kLargestStroke = std::uint64_t{1} << 31;
constexpr std::uint64_t kLargestSection = std::uint64_t{1} << 40;
// Longer runs of zeros between symbols are more likely data than alignment.
constexpr std::uint64_t kWidestAlignment = 64;

// 0 for an address in no span.
Index zone_at(const FunctionTrace& trace, Address address) {
  const auto holds = [&](const ZoneSpan& span) { return address - span.address < span.size; };
  if (trace.spans.empty()) return 0;
  // Distances from the entry rise throughout a function whose cold part lies below it too.
  const Address entry = trace.spans[0].address;
  const ZoneSpan* span = std::partition_point(trace.spans.begin(), trace.spans.end(),
                                              [&](const ZoneSpan& it) {
                                                return it.address - entry <= address - entry;
                                              }) -
                         1;
  if (span < trace.spans.begin() || !holds(*span)) span = std::ranges::find_if(trace.spans, holds);
  return span != trace.spans.end() ? span->zone : 0;
}

class Coverer {
 public:
  Coverer(const Program& program, std::vector<Attachment> attachments, Attribution& attribution)
      : program_(program),
        image_(program.image),
        attribution_(attribution),
        last_stroke_(program.entity_count(), kNoIndex),
        entry_labels_(program.entity_count(), kNoIndex),
        attachments_(std::move(attachments)),
        by_section_(attachments_.size(), image_.sections.size(),
                    [&](Index i) { return attachments_[i].section; }) {}

  Cover run() && {
    cover_.strokes.reserve(program_.graph.part_count() + attachments_.size() +
                           program_.entity_count() / 8);
    for (section_ = 0; section_ < image_.sections.size(); ++section_) cover_section();
    return std::move(cover_);
  }

 private:
  // By address, and the largest first.
  std::span<const Index> sorted_attachments() {
    const std::vector<Attachment>& all = attachments_;
    const auto before = [&](Index a, Index b) {
      return std::tie(all[a].address, all[b].size, all[a].serves) <
             std::tie(all[b].address, all[a].size, all[b].serves);
    };
    const std::span<Index> order = by_section_[section_];
    if (!std::is_sorted(order.begin(), order.end(), before)) {
      std::sort(order.begin(), order.end(), before);
    }
    return order;
  }

  void cover_section() {
    const Section& section = image_.sections[section_];
    if (section.size > kLargestSection) {
      fail("{}: section {} is over the limit of {} GiB.", image_.provenance.path,
           printable(section.name), kLargestSection >> 30);
    }
    // The slots of a trial link are no bytes of the build.
    if (section.purpose == Purpose::OffsetTable && section.measures == MeasureSet{}) return;
    remainder_of_.clear();
    first_stroke_ = static_cast<Index>(cover_.strokes.size());
    waiting_ = sorted_attachments();
    served_.clear();
    next_served_ = 0;
    Address at = section.address;
    for (const Extent& extent : program_.layout.extents_in(section_)) {
      if (extent.kind == ExtentKind::Reserved) continue;
      cover_gap(at, extent.address);
      cover_extent(extent);
      pages_.passed(at);
      at = extent.end();
    }
    cover_gap(at, section.address + section.size);
  }

  [[gnu::flatten]] void add(Stroke stroke, std::uint64_t size) {
    stroke.section = section_;
    Index& last = last_stroke_[stroke.holder];
    if (last != kNoIndex && last >= first_stroke_) {
      Stroke& earlier = cover_.strokes[last];
      if (earlier.label == stroke.label && earlier.part == stroke.part &&
          earlier.content == stroke.content && earlier.size + size <= kLargestStroke) {
        earlier.size += static_cast<std::uint32_t>(size);
        return;
      }
    }
    for (; size > 0; size -= stroke.size) {
      stroke.size = static_cast<std::uint32_t>(std::min(size, kLargestStroke));
      last = static_cast<Index>(cover_.strokes.size());
      cover_.strokes.push_back(stroke);
    }
  }

  std::span<const Overlay> overlays_in(Address start, Address end) const {
    const std::vector<Overlay>& all = attribution_.overlays;
    if (!image_.sections[section_].mapped && end - start > 1) return {};
    const auto first = std::partition_point(
        all.begin(), all.end(), [&](const Overlay& o) { return o.address + o.size <= start; });
    return {first,
            std::find_if(first, all.end(), [&](const Overlay& o) { return o.address >= end; })};
  }

  Index overlaid(const Overlay& overlay, Index label) {
    return attribution_.labels.intern(overlay.over(attribution_.labels[label]));
  }

  void add_part(Index entity, Index part, Content content, Address at, Address end) {
    const Stroke stroke = {.holder = entity,
                           .label = attribution_.part_labels[part],
                           .part = part,
                           .content = content};
    for (const Overlay& overlay : overlays_in(at, end)) {
      if (overlay.address > at) add(stroke, overlay.address - at);
      at = std::max(at, overlay.address);
      Stroke better = stroke;
      better.label = overlaid(overlay, stroke.label);
      const Address stop = std::min(end, overlay.address + overlay.size);
      add(better, stop - at);
      at = stop;
    }
    if (at < end) add(stroke, end - at);
  }

  void cover_extent(const Extent& extent) {
    const Index first = program_.graph.first_part(extent.entity);
    const FunctionTrace& trace = program_.code.trace_of(extent.entity);
    if (extent.kind == ExtentKind::Linkage) {
      const Index label = serving_label(extent.entity, program_.entity(extent.entity).address);
      add({.holder = extent.entity, .label = label, .content = extent.content}, extent.size);
    } else if (trace.spans.empty() || !image_.sections[section_].mapped ||
               extent.content != Content::Code) {
      add_part(extent.entity, first, extent.content, extent.address, extent.end());
    } else {
      cover_traced(extent, trace, first);
    }
  }

  // A zone's spans are many and scattered, so they are summed first where no overlay cuts them.
  void cover_traced(const Extent& extent, const FunctionTrace& trace, Index first_part) {
    const auto content = [&](Index zone) {
      return trace.zones[zone].data ? Content::Data : Content::Code;
    };
    const bool whole_zones = overlays_in(extent.address, extent.end()).empty();
    zone_sizes_.assign(trace.zones.size(), 0);
    for (const ZoneSpan& span : trace.spans) {
      if (span.address - extent.address >= extent.size) continue;
      if (whole_zones) {
        zone_sizes_[span.zone] += span.size;
      } else {
        add_part(extent.entity, first_part + span.zone, content(span.zone), span.address,
                 span.address + span.size);
      }
    }
    for (Index zone = 0; zone < zone_sizes_.size(); ++zone) {
      const Index part = first_part + zone;
      if (zone_sizes_[zone] == 0) continue;
      add({0, extent.entity, 0, attribution_.part_labels[part], part, content(zone)},
          zone_sizes_[zone]);
    }
  }

  // The label of bytes that serve what lies at `address`. A function may begin with a switch's
  // test, but its unwind entry is no part of that.
  Index serving_label(Index entity, Address address) {
    if (address == program_.entity(entity).address) {
      Index& known = entry_labels_[entity];
      return known != kNoIndex ? known : known = label_at(entity, address);
    }
    return label_at(entity, address);
  }

  Index label_at(Index entity, Address address) {
    const FunctionTrace& trace = program_.code.trace_of(entity);
    const Index zone = zone_at(trace, address);
    const Index number = attribution_.part_labels[program_.graph.first_part(entity) + zone];
    if (trace.zones.empty()) {
      const std::span<const Overlay> overlay = overlays_in(address, address + 1);
      return overlay.empty() ? number : overlaid(overlay[0], number);
    }
    if (trace.zones[zone].dispatches == kNoSwitch) return number;
    Label label = attribution_.labels[number];
    if (label.role == Role::Dispatch) label.role = Role::Compute;
    return attribution_.labels.intern(label);
  }

  // The entity that the first waiting attachment serves. Those of a table lie all over the build,
  // and a processor waits for memory far less when it looks for many at once.
  Index served_by_next() {
    constexpr std::size_t kBatch = 64;
    if (next_served_ < served_.size()) return served_[next_served_];
    served_.clear();
    next_served_ = 0;
    for (const Index i : waiting_.first(std::min(kBatch, waiting_.size()))) {
      served_.push_back(program_.layout.entity_at(attachments_[i].serves));
    }
    for (const Index entity : served_) {
      if (entity == kNoIndex) continue;
      __builtin_prefetch(&program_.entity(entity).address);
      __builtin_prefetch(&entry_labels_[entity]);
      __builtin_prefetch(&last_stroke_[entity]);
    }
    return served_[0];
  }

  void cover_gap(Address at, Address end) {
    const Section& section = image_.sections[section_];
    for (; !waiting_.empty() && at < end; waiting_ = waiting_.subspan(1), ++next_served_) {
      const Attachment& attachment = attachments_[waiting_.front()];
      if (attachment.address >= end) break;
      const Address start = std::max(at, attachment.address);
      const Address stop = std::min(end, attachment.address + attachment.size);
      const Index entity = served_by_next();
      if (start >= stop || entity == kNoIndex) continue;
      cover_remainder(at, start);
      Content content = section.content;
      if (content <= Content::Data) {
        const InputSection* input = program_.placements.at(section_, start);
        content = input != nullptr && input->content != Content::Code ? input->content
                  : content == Content::Code                          ? Content::Unwind
                                                                      : content;
      }
      add({.holder = entity, .label = serving_label(entity, attachment.serves), .content = content},
          stop - start);
      at = stop;
    }
    cover_remainder(at, end);
  }

  bool is_alignment(Address start, Address end, const InputSection* input, Content content) const {
    const Section& section = image_.sections[section_];
    if (content > Content::Zero || lists_entry_points(section.purpose) ||
        section.purpose == Purpose::Stubs)
      return false;
    const std::uint64_t size = end - start;
    const Bytes bytes =
        section.bytes.empty() ? Bytes{} : section.bytes.subspan(start - section.address, size);
    if (content == Content::Code && !bytes.empty()) {
      return leading_code_padding(bytes, image_.target.architecture) == size;
    }
    const bool is_whole_input = input != nullptr && input->address == start;
    const bool is_whole_section = start == section.address && size == section.size;
    if (is_whole_input || is_whole_section || size >= kWidestAlignment || (end & (0 - end)) <= size)
      return false;
    if (!bytes.empty()) return as_text(bytes).find_first_not_of('\0') == std::string_view::npos;
    return input == nullptr || image_.provenance.detail.contents;
  }

  void cover_remainder(Address from, Address to) {
    if (from >= to) return;
    const Section& section = image_.sections[section_];
    program_.placements.split(
        section_, from, to, [&](Address start, Address end, const InputSection* input) {
          const Index object = input != nullptr ? input->object : section.object;
          Content content = input != nullptr ? input->content : section.content;
          if (is_alignment(start, end, input, content)) content = Content::Padding;
          const bool in_operator = object != kNoIndex && content <= Content::Unwind &&
                                   section.measures.has(Measure::Load);
          add({.holder = remainder(object),
               .label = in_operator ? attribution_.object_labels[object] : 0,
               .content = content},
              end - start);
        });
  }

  Index remainder(Index object) {
    const auto [entry, fresh] =
        remainder_of_.try_emplace(object, static_cast<Index>(last_stroke_.size()));
    if (fresh) {
      cover_.remainders.push_back({section_, object});
      last_stroke_.push_back(kNoIndex);
    }
    return entry->second;
  }

  const Program& program_;
  const Image& image_;
  Attribution& attribution_;
  Cover cover_;
  PageMeter pages_{image_};
  // For each holder.
  std::vector<Index> last_stroke_;
  // For each entity, the serving label of its start.
  std::vector<Index> entry_labels_;
  std::vector<Attachment> attachments_;
  Buckets by_section_;

  Index section_ = 0;
  // The section's attachments that are yet to be reached.
  std::span<const Index> waiting_;
  // What some of them serve, and the position of the first.
  std::vector<Index> served_;
  std::size_t next_served_ = 0;
  Index first_stroke_ = 0;
  std::map<Index, Index> remainder_of_;
  std::vector<std::uint32_t> zone_sizes_;
};

}  // namespace

Cover cover_sections(const Program& program, std::vector<Attachment> attachments,
                     Attribution& attribution) {
  const StageTimer timer("cover sections");
  return Coverer(program, std::move(attachments), attribution).run();
}

}  // namespace sizediff

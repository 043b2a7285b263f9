#include "attribute/part_graph.h"

#include <algorithm>
#include <unordered_map>

#include "attribute/coincidences.h"
#include "base/stage_timer.h"

namespace sizediff {
Link link_to(const Layout& layout, Index entity, Address target, Access access) {
  const Entity& to = layout.entities[entity];
  const bool has_inside = to.kind != OwnerKind::Function && to.kind != OwnerKind::Import;
  const Extent* extent = has_inside ? layout.extent_at(target) : nullptr;
  const Address offset =
      extent != nullptr && extent->kind == ExtentKind::Body ? target - to.address : 0;
  return {entity, static_cast<std::uint16_t>(std::min<Address>(offset, 0xffff)), access};
}

PartGraph::PartGraph(const Memory& memory, const Layout& layout, const CodeGraph& code,
                     std::span<const Pointer> pointers, const EndMarkers& markers)
    : pinned_(layout.entities.size()) {
  const StageTimer timer("link references");
  first_part_.reserve(layout.entities.size() + 1);
  first_part_.push_back(0);
  for (Index entity = 0; entity < layout.entities.size(); ++entity) {
    first_part_.push_back(first_part_.back() +
                          std::max<Index>(code.trace_of(entity).zones.size(), 1));
  }
  add_links(memory.image(), layout, code, find_data_links(memory, layout, code, pointers));
  drop_links_to_tails(layout);
  drop_links_to_ends(layout, markers);
  find_referrers(memory.image(), layout);
  sort_entities();
}

// Sorted by the entity that holds the pointer. Code that was not traced has only these.
std::vector<PartGraph::DataLink> PartGraph::find_data_links(const Memory& memory,
                                                            const Layout& layout,
                                                            const CodeGraph& code,
                                                            std::span<const Pointer> pointers) {
  std::vector<DataLink> found;
  const SharedAddresses overlays(memory.image(), layout);
  const auto add = [&](Address at, Index to, Address target) {
    const Section* section = memory.section_at(at);
    if (to == kNoIndex || section == nullptr) return;
    if (lists_entry_points(section->purpose)) pinned_[to] = true;
    const Extent* from = layout.extent_at(at);
    if (from == nullptr) {
      pinned_[to] = pinned_[to] || section->content <= Content::Zero;
    } else if (from->kind == ExtentKind::Body && code.trace_of(from->entity).zones.empty()) {
      to = overlays.resolve(from->entity, target, to);
      if (to == kNoIndex) return;
      const OwnerKind kind = layout.entities[to].kind;
      const bool calls = from->content == Content::Code &&
                         (kind == OwnerKind::Function || kind == OwnerKind::Import);
      found.push_back(
          {from->entity, link_to(layout, to, target, calls ? Access::Call : Access::Pointer)});
    }
  };
  for (const Pointer& pointer : pointers) {
    add(pointer.at, layout.entity_at(pointer.target), pointer.target);
  }

  std::unordered_map<std::string_view, Index> imports;
  for (Index entity = 0; entity < layout.entities.size(); ++entity) {
    if (layout.entities[entity].kind == OwnerKind::Import)
      imports[layout.entities[entity].name] = entity;
  }
  for (const Import& import : memory.image().imports) add(import.at, imports.at(import.name), 0);

  std::stable_sort(found.begin(), found.end(),
                   [](const DataLink& a, const DataLink& b) { return a.from < b.from; });
  return found;
}

void PartGraph::add_links(const Image& image, const Layout& layout, const CodeGraph& code,
                          std::span<const DataLink> data_links) {
  std::size_t most = data_links.size();
  for (const FunctionTrace& trace : code.functions) most += trace.references.size();
  links_.reserve(most);
  first_link_.assign(part_count() + 1, 0);

  std::vector<std::pair<std::uint16_t, Link>> found;
  std::vector<Index> next;
  const SharedAddresses overlays(image, layout);
  for (Index entity = 0; entity < entity_count(); ++entity) {
    found.clear();
    for (const CodeReference& reference : code.trace_of(entity).references) {
      const Index there =
          reference.entity != kNoIndex ? reference.entity : layout.entity_at(reference.target);
      const Index to = overlays.resolve(entity, reference.target, there);
      if (to == kNoIndex || is_number(reference, to, image, layout)) continue;
      found.emplace_back(reference.zone, link_to(layout, to, reference.target, reference.access));
      found.back().second.is_derived = reference.is_derived;
    }
    for (; !data_links.empty() && data_links[0].from == entity;
         data_links = data_links.subspan(1)) {
      found.emplace_back(0, data_links[0].link);
    }

    const Index first = first_part_[entity];
    next.assign(first_part_[entity + 1] - first, 0);
    for (const auto& entry : found) ++next[entry.first];
    for (Index zone = 0; zone < next.size(); ++zone) {
      first_link_[first + zone + 1] = first_link_[first + zone] + next[zone];
      next[zone] = first_link_[first + zone];
    }
    links_.resize(links_.size() + found.size());
    for (const auto& [zone, link] : found) links_[next[zone]++] = link;
  }
}

// A string whose tail another has been merged into would be there without that other's user.
void PartGraph::drop_links_to_tails(const Layout& layout) {
  std::vector<bool> used_whole(entity_count());
  for (const Link& link : links_) {
    if (link.offset == 0 && layout.entities[link.to].kind == OwnerKind::String)
      used_whole[link.to] = true;
  }
  std::vector<bool> dropped(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) {
    dropped[i] = links_[i].offset != 0 && used_whole[links_[i].to];
  }
  drop_links(dropped);
}

// Whoever has the start of a list too, and reads nothing at its end, walks the list.
void PartGraph::drop_links_to_ends(const Layout& layout, const EndMarkers& markers) {
  // A table with more entries is no list of bounds.
  constexpr std::size_t kMostLinks = 1024;
  std::vector<bool> dropped(links_.size());
  for (Index entity = 0; entity < entity_count(); ++entity) {
    const std::span<const Link> own = links_of(entity);
    if (own.size() > kMostLinks) continue;
    for (const Link& link : own) {
      const Address end = layout.entities[link.to].address;
      if (link.offset != 0 || link.access != Access::Pointer || !markers.is_end(end)) continue;
      const auto is_start = [&](const Link& it) {
        return markers.bound_a_list(layout.entities[it.to].address + it.offset, end);
      };
      const auto uses = [&](const Link& it) {
        return it.to == link.to && it.access != Access::Pointer;
      };
      dropped[&link - links_.data()] =
          std::ranges::any_of(own, is_start) && std::ranges::none_of(own, uses);
    }
  }
  drop_links(dropped);
}

void PartGraph::drop_links(const std::vector<bool>& dropped) {
  Index kept = 0;
  Index first = 0;
  for (Index part = 0; part < part_count(); ++part) {
    for (const Index end = first_link_[part + 1]; first < end; ++first) {
      if (!dropped[first]) links_[kept++] = links_[first];
    }
    first_link_[part + 1] = kept;
  }
  links_.resize(kept);
}

void PartGraph::find_referrers(const Image& image, const Layout& layout) {
  const Index entry =
      image.provenance.kind == BuildKind::Program ? layout.entity_at(image.entry) : kNoIndex;
  referrer_.assign(entity_count(), kNoIndex);
  for (Index entity = 0; entity < entity_count(); ++entity) {
    const Entity& e = layout.entities[entity];
    if (entity == entry || (e.kind == OwnerKind::Function && e.name == "main"))
      pinned_[entity] = true;
    for (const Link& link : links_of(entity)) {
      Index& referrer = referrer_[link.to];
      if (link.to != entity && referrer != entity)
        referrer = referrer == kNoIndex ? entity : kSeveral;
    }
  }
}

void PartGraph::sort_entities() {
  std::vector<bool> seen(entity_count());
  std::vector<std::pair<Index, Index>> stack;
  order_.reserve(entity_count());
  // From those that nothing refers to first, so that a cycle is entered where the program enters
  // it.
  for (const bool in_cycles : {false, true}) {
    for (Index start = 0; start < entity_count(); ++start) {
      if (seen[start] || (!in_cycles && is_referred_to(start))) continue;
      seen[start] = true;
      for (stack.emplace_back(start, 0); !stack.empty();) {
        auto& [entity, next] = stack.back();
        const std::span<const Link> out = links_of(entity);
        while (next < out.size() && seen[out[next].to]) ++next;
        if (next == out.size()) {
          order_.push_back(entity);
          stack.pop_back();
        } else {
          const Index to = out[next].to;
          seen[to] = true;
          stack.emplace_back(to, 0);
        }
      }
    }
  }
  std::reverse(order_.begin(), order_.end());
}

}  // namespace sizediff

#include "attribute/open_variables.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace sizediff {
namespace {

struct Use {
  Index variable = 0;
  Address target = 0;
  Index function = 0;
  const CodeReference* reference = nullptr;
};

// Functions may each use another field of a writable variable. But compilers name all of those, so
// only a build without names has nameless ones.
bool may_hold_others(const Entity& entity, const Memory& memory) {
  if (entity.kind != OwnerKind::Variable || !entity.open_ended) return false;
  const Section* section = memory.section_at(entity.address);
  const Detail& detail = memory.image().provenance.detail;
  return section != nullptr &&
         (!section->writable || section->purpose == Purpose::RelocatedConstants ||
          (!detail.symbol_table && !detail.map));
}

// `uses` are one variable's, by target. Gives the first that is not truly its own.
const Use* first_foreign(std::span<const Use> uses, const Entity& variable, unsigned pointer_size) {
  // An object points two words into its class's virtual table.
  const Address head = variable.address + 2 * std::uint64_t{pointer_size};
  std::unordered_set<Index> users;
  for (auto first = uses.begin(), next = first; first != uses.end(); first = next) {
    while (next != uses.end() && next->target == first->target) ++next;
    const bool is_table = std::any_of(
        first, next, [](const Use& use) { return use.reference->access == Access::Table; });
    const bool is_own = first->target <= head || std::any_of(first, next, [&](const Use& use) {
                          return use.reference->is_derived || users.contains(use.function);
                        });
    if (first->target > variable.address && (is_table || !is_own)) return &*first;
    for (auto use = first; use != next; ++use) users.insert(use->function);
  }
  return nullptr;
}

}  // namespace

void close_open_variables(const Memory& memory, CodeGraph& code, Layout& layout) {
  std::vector<bool> is_open(layout.entities.size());
  for (Index i = 0; i < is_open.size(); ++i)
    is_open[i] = may_hold_others(layout.entities[i], memory);
  if (std::find(is_open.begin(), is_open.end(), true) == is_open.end()) return;
  std::vector<Use> uses;
  for (Index function = 0; function < code.functions.size(); ++function) {
    for (const CodeReference& reference : code.functions[function].references) {
      if (reference.entity == kNoIndex || !is_open[reference.entity]) continue;
      const Extent* extent = layout.extent_at(reference.target);
      if (extent == nullptr || extent->kind != ExtentKind::Body ||
          extent->entity != reference.entity)
        continue;
      uses.push_back({reference.entity, reference.target, function, &reference});
    }
  }
  std::ranges::sort(uses, {}, [](const Use& it) { return std::tuple(it.variable, it.target); });

  std::unordered_map<Index, Address> ends;
  for (auto first = uses.begin(), next = first; first != uses.end(); first = next) {
    while (next != uses.end() && next->variable == first->variable) ++next;
    const Use* foreign = first_foreign({first, next}, layout.entities[first->variable],
                                       memory.image().target.pointer_size);
    if (foreign == nullptr) continue;
    ends[first->variable] = foreign->target;
    // The graph's storage is its own to change.
    for (; foreign <= &next[-1]; ++foreign)
      const_cast<CodeReference*>(foreign->reference)->entity = kNoIndex;
  }

  std::vector<Extent> extents(layout.extents().begin(), layout.extents().end());
  for (Extent& extent : extents) {
    const auto end = ends.find(extent.entity);
    if (end != ends.end() && end->second - extent.address < extent.size)
      extent.size = end->second - extent.address;
  }
  Layout closed;
  closed.entities = std::move(layout.entities);
  closed.aliases = std::move(layout.aliases);
  closed.add_extents(std::move(extents), memory);
  layout = std::move(closed);
}

}  // namespace sizediff

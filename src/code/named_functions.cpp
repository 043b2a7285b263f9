#include "code/named_functions.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace sizediff {
namespace {

bool is_operator_name(const Surroundings& surroundings, Address address) {
  constexpr std::size_t kLongestName = 160;
  const Bytes bytes = surroundings.memory.bytes_from(address);
  const auto text = leading_string(bytes.first(std::min(bytes.size(), kLongestName)));
  return text && !text->empty() && surroundings.rulebook.is_operator_name(*text);
}

}  // namespace

bool may_register_kernels(const Surroundings& surroundings, const FunctionTrace& trace) {
  if (surroundings.rulebook.runtimes().empty()) return false;
  const auto any = [&](const auto& predicate) {
    return std::any_of(
        trace.references.begin(), trace.references.end(), [&](const CodeReference& r) {
          return r.access == Access::Pointer && !trace.zones[r.zone].error && predicate(r);
        });
  };
  const std::vector<Entity>& entities = surroundings.layout.entities;
  return any([&](const CodeReference& r) {
           return r.entity != kNoIndex && entities[r.entity].kind == OwnerKind::Function;
         }) &&
         any([&](const CodeReference& r) { return is_operator_name(surroundings, r.target); });
}

// An entry's function follows its name within a few words, in memory or in the argument registers.
std::vector<NamedFunction> find_named_functions(const Surroundings& surroundings, Index entity,
                                                const Observations& seen) {
  constexpr std::int64_t kWidestEntry = 40;
  const auto is_function = [&](Address address) {
    const Index found = surroundings.layout.entity_at(address);
    return found != kNoIndex && surroundings.layout.entities[found].kind == OwnerKind::Function &&
           surroundings.layout.entities[found].address == address;
  };

  std::vector<NamedFunction> pairs;
  const auto find_pairs = [&](std::vector<SeenConstant> constants, bool in_memory) {
    std::stable_sort(constants.begin(), constants.end(), [](const auto& a, const auto& b) {
      return std::tie(a.place.base, a.place.offset) < std::tie(b.place.base, b.place.offset);
    });
    for (auto name = constants.begin(); name != constants.end(); ++name) {
      if (!is_operator_name(surroundings, name->number)) continue;
      const auto is_near = [&](const SeenConstant& other) {
        const std::int64_t distance = other.place.offset - name->place.offset;
        return other.place.base == name->place.base &&
               (!in_memory || (distance > 0 && distance <= kWidestEntry));
      };
      auto first = name;
      while (first != constants.begin() && !in_memory && is_near(first[-1])) --first;
      // A stack slot can serve one entry after another; the stores of one entry are close together.
      const SeenConstant* best = nullptr;
      const auto apart = [&](const SeenConstant& other) {
        return std::pair(other.place.offset,
                         std::abs(std::int64_t{other.instruction} - name->instruction));
      };
      for (auto other = first; other != constants.end() && other->place.base == name->place.base &&
                               other->place.offset - name->place.offset <= kWidestEntry;
           ++other) {
        if (is_near(*other) && is_function(surroundings.memory.without_thumb_bit(other->number)) &&
            (best == nullptr || apart(*other) < apart(*best))) {
          best = &*other;
        }
      }
      if (best == nullptr) continue;
      const bool fixed = in_memory && name->place.base == Value::None;
      pairs.push_back({name->number, surroundings.memory.without_thumb_bit(best->number),
                       fixed ? static_cast<Address>(name->place.offset) : 0, entity});
    }
  };
  find_pairs(seen.stores, true);
  if (pairs.empty()) find_pairs(seen.arguments, false);
  return pairs;
}

}  // namespace sizediff

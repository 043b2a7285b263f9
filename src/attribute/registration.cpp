#include "attribute/registration.h"

#include <algorithm>

namespace sizediff {
namespace {

constexpr std::uint64_t kMostWordsInEntry = 8;

std::string_view operator_name_at(const Program& program, Address address) {
  const Extent* extent = program.layout.extent_at(address);
  if (extent == nullptr || extent->content != Content::String) return {};
  const std::string_view text = leading_string(program.memory.bytes_from(address)).value_or("");
  return program.rulebook->is_operator_name(text) ? text : std::string_view();
}

std::vector<NamedFunction> pairs_in_data(const Program& program) {
  const std::vector<Pointer>& pointers = program.pointers;
  const std::uint64_t reach = 4 * std::uint64_t{program.image.target.pointer_size};
  std::vector<NamedFunction> pairs;
  for (std::size_t i = 0; i + 1 < pointers.size(); ++i) {
    const Pointer& name = pointers[i];
    const Pointer& next = pointers[i + 1];
    const Index function = program.layout.entity_at(next.target);
    if (next.at - name.at <= reach && function != kNoIndex &&
        program.entity(function).kind == OwnerKind::Function &&
        !operator_name_at(program, name.target).empty()) {
      pairs.push_back({name.target, next.target, name.at, program.layout.entity_at(name.at)});
    }
  }
  return pairs;
}

// An entry reaches to the next one's name; the last is as long as the one before it.
void measure_entries(const Program& program, std::vector<Registration>& registrations) {
  std::stable_sort(registrations.begin(), registrations.end(),
                   [](const auto& a, const auto& b) { return a.entry.address < b.entry.address; });
  const std::uint64_t widest = kMostWordsInEntry * program.image.target.pointer_size;
  std::uint64_t stride = 0;
  for (std::size_t i = 0; i < registrations.size(); ++i) {
    AddressRange& entry = registrations[i].entry;
    const Extent* table = entry.address != 0 ? program.layout.extent_at(entry.address) : nullptr;
    if (table == nullptr) continue;
    const Address next =
        i + 1 < registrations.size() ? registrations[i + 1].entry.address : ~Address{0};
    const std::uint64_t room = std::min(next, table->end()) - entry.address;
    if (room <= widest) stride = room;
    entry.size = std::min(stride, room);
  }
}

}  // namespace

std::vector<Registration> find_registrations(const Program& program) {
  if (program.rulebook->runtimes().empty()) return {};
  std::vector<NamedFunction> pairs = pairs_in_data(program);
  pairs.insert(pairs.end(), program.code.named_functions.begin(),
               program.code.named_functions.end());

  std::vector<Registration> registrations;
  for (const NamedFunction& pair : pairs) {
    const std::string_view op = operator_name_at(program, pair.name);
    if (op.empty()) continue;
    const Index name = program.layout.entity_at(pair.name);
    registrations.push_back({op,
                             program.entity(name).address == pair.name ? name : kNoIndex,
                             program.layout.entity_at(pair.function),
                             pair.by,
                             {pair.slot, 0}});
  }
  measure_entries(program, registrations);
  return registrations;
}

}  // namespace sizediff

#include "attribute/stripped/classes.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "names/demangle.h"

namespace sizediff {
namespace {

constexpr std::size_t kLongestClassName = 2048;
constexpr std::uint64_t kMostBases = 64;
constexpr std::int64_t kLargestObject = 1 << 24;

// At fixed addresses any word may be a pointer. One that is not fits no record.
std::vector<Pointer> possible_pointers(const Memory& memory) {
  const Image& image = memory.image();
  if (image.target.position_independent) return image.pointers;
  std::vector<Pointer> pointers;
  const unsigned size = image.target.pointer_size;
  for (const Index index : memory.sections()) {
    const Section& section = image.sections[index];
    if (section.content != Content::Data) continue;
    const Address end = section.address + section.bytes.size();
    for (Address at = (section.address + size - 1) / size * size; at + size <= end; at += size) {
      const Address target = memory.pointer_at(at).value_or(0);
      if (target != 0 && memory.section_at(target) != nullptr) pointers.push_back({at, target});
    }
  }
  return pointers;
}

// Empty unless the text is a class's mangled name. GCC marks a local class with a star.
std::string class_named(std::string_view text) {
  constexpr std::string_view kPrefix = "typeinfo name for ";
  if (text.starts_with('*')) text.remove_prefix(1);
  if (text.find_first_of("123456789NSZ") != 0 || text.find(' ') != std::string_view::npos)
    return {};
  const std::string name = demangled("_ZTS" + std::string(text));
  return name.starts_with(kPrefix) ? name.substr(kPrefix.size()) : std::string();
}

class ClassFinder {
 public:
  ClassFinder(const Memory& memory, const Layout& layout)
      : memory_(memory),
        layout_(layout),
        word_(memory.image().target.pointer_size),
        pointers_(possible_pointers(memory)) {}

  ClassTree run() {
    for (const Pointer& pointer : pointers_) try_record(pointer);
    for (const auto& [address, index] : records_) add_bases(address, classes_.all[index]);
    for (const Pointer& pointer : pointers_) try_table(pointer);
    classes_.of_function.assign(layout_.entities.size(), kNoIndex);
    for (const auto& [function, holders] : holders_) {
      classes_.of_function[function] = base_of_all(holders);
    }
    return std::move(classes_);
  }

 private:
  // 0 where there is no pointer.
  Address target_at(Address at) const {
    const auto found = std::partition_point(pointers_.begin(), pointers_.end(),
                                            [&](const Pointer& it) { return it.at < at; });
    return found != pointers_.end() && found->at == at ? found->target : 0;
  }

  bool imports_at(Address at) const {
    const std::vector<Import>& imports = memory_.image().imports;
    const auto found = std::partition_point(imports.begin(), imports.end(),
                                            [&](const Import& it) { return it.at < at; });
    return found != imports.end() && found->at == at;
  }

  Index class_at(Address at) const {
    const auto found = records_.find(target_at(at));
    return found != records_.end() ? found->second : kNoIndex;
  }

  // A record starts with the pointer to its own virtual table, and then that to its name.
  void try_record(const Pointer& name) {
    const Address record = name.at - word_;
    if (target_at(record) == 0 && !imports_at(record)) return;
    const Bytes bytes = memory_.bytes_from(name.target);
    std::string spelt = class_named(
        leading_string(bytes.first(std::min(bytes.size(), kLongestClassName))).value_or(""));
    if (spelt.empty()) return;
    records_[record] = static_cast<Index>(classes_.all.size());
    classes_.all.push_back({std::move(spelt)});
  }

  // Next comes one base, or flags and a count, and then each base with its offset.
  void add_bases(Address record, ClassTree::Class& derived) const {
    const Address rest = record + 2 * word_;
    if (const Index base = class_at(rest); base != kNoIndex) return derived.bases.push_back(base);
    const std::uint64_t count = memory_.read(rest + 4, 4).value_or(0);
    if (target_at(rest) != 0 || imports_at(rest) || count > kMostBases) return;
    for (std::uint64_t i = 0; i < count; ++i) {
      const Index base = class_at(rest + 8 + 2 * word_ * i);
      if (base != kNoIndex) derived.bases.push_back(base);
    }
  }

  // A table has the distance to the top of its object, the record, and then the functions.
  void try_table(const Pointer& record) {
    const auto known = records_.find(record.target);
    const Address start = record.at - word_;
    const std::optional<std::uint64_t> distance =
        known != records_.end() ? memory_.read(start, word_) : std::nullopt;
    if (!distance || target_at(start) != 0 || imports_at(start)) return;
    const std::int64_t to_top =
        word_ == 4 ? static_cast<std::int32_t>(*distance) : static_cast<std::int64_t>(*distance);
    if (to_top > 0 || to_top < -kLargestObject) return;

    const Address first = record.at + word_;
    for (Address at = first; at == first || !starts_other_data(at); at += word_) {
      const Address target = target_at(at);
      // A pure function is an import, and GCC leaves out an abstract class's destructors.
      if (target == 0 && (imports_at(at) || at - first < 2 * word_)) continue;
      const Index function = layout_.entity_at(target);
      if (function == kNoIndex || layout_.entities[function].kind != OwnerKind::Function ||
          layout_.entities[function].address != target) {
        break;
      }
      holders_[function].push_back(known->second);
    }
  }

  bool starts_other_data(Address at) const {
    const Extent* extent = layout_.extent_at(at);
    return extent != nullptr && extent->address == at;
  }

  Index base_of_all(const std::vector<Index>& holders) const {
    Index base = holders[0];
    for (const Index holder : holders) base = classes_.derives(base, holder) ? holder : base;
    const auto is_below = [&](Index it) { return it == base || classes_.derives(it, base); };
    return std::ranges::all_of(holders, is_below) ? base : kNoIndex;
  }

  const Memory& memory_;
  const Layout& layout_;
  Address word_;
  std::vector<Pointer> pointers_;
  ClassTree classes_;
  std::map<Address, Index> records_;
  // For each function, the classes whose tables hold it.
  std::unordered_map<Index, std::vector<Index>> holders_;
};

}  // namespace

bool ClassTree::derives(Index derived, Index base) const {
  // A damaged file can make a class its own base.
  constexpr int kMostSteps = 256;
  std::vector<Index> pending = all[derived].bases;
  for (int step = 0; step < kMostSteps && !pending.empty(); ++step) {
    const Index next = pending.back();
    if (next == base) return derived != base;
    pending.pop_back();
    pending.insert(pending.end(), all[next].bases.begin(), all[next].bases.end());
  }
  return false;
}

ClassTree find_classes(const Memory& memory, const Layout& layout) {
  return ClassFinder(memory, layout).run();
}

}  // namespace sizediff

#include "attribute/coincidences.h"

#include <algorithm>

namespace sizediff {

bool is_number(const CodeReference& reference, Index to, const Image& image, const Layout& layout) {
  if (reference.access != Access::Pointer || image.target.position_independent) return false;
  const Entity& entity = layout.entities[to];
  // A virtual table and a type's description are rows of words.
  if (entity.kind == OwnerKind::Variable &&
      (entity.name.starts_with("_ZTV") || entity.name.starts_with("_ZTI"))) {
    return (reference.target - entity.address) % image.target.pointer_size != 0;
  }
  // A pointer to a function leads to its start, and only a symbol tells for sure where that is.
  if (entity.kind != OwnerKind::Function || entity.name.empty()) return false;
  const Extent* extent = layout.extent_at(reference.target);
  return extent != nullptr && extent->content == Content::Code &&
         (extent->address != reference.target || reference.lacks_thumb_bit);
}

void drop_numbers(std::vector<Pointer>& pointers, std::span<const AddressRange> plain_data,
                  const Image& image, const Layout& layout, const Rulebook& rulebook) {
  std::erase_if(pointers, [&](const Pointer& pointer) {
    const auto above = std::ranges::upper_bound(plain_data, pointer.at, {}, &AddressRange::address);
    return above != plain_data.begin() && pointer.at - above[-1].address < above[-1].size;
  });
  if (image.target.position_independent || !image.fixups.empty()) return;

  // The toolchain's tables were made before the program was written, and know none of its
  // variables. The lower half of many a double is 0x20000000, where Cortex-M has its RAM.
  std::vector<bool> prebuilt;
  prebuilt.reserve(image.objects.size());
  for (const Object& it : image.objects) prebuilt.push_back(rulebook.is_prebuilt(it.linked_file()));
  const auto object_of_variable_at = [&](Address address) {
    const Index entity = layout.entity_at(address);
    return entity != kNoIndex && layout.entities[entity].kind == OwnerKind::Variable
               ? layout.entities[entity].object
               : kNoIndex;
  };
  std::erase_if(pointers, [&](const Pointer& pointer) {
    const Index from = object_of_variable_at(pointer.at);
    const Index to = object_of_variable_at(pointer.target);
    return from != kNoIndex && to != kNoIndex && prebuilt[from] && !prebuilt[to] &&
           image.sections[layout.extent_at(pointer.target)->section].writable;
  });
}

}  // namespace sizediff

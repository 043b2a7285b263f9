#include "read/mapped_sections.h"

#include <algorithm>

namespace sizediff {

MappedSections::MappedSections(const Image& image, Index first) : image_(image) {
  for (Index i = first; i < image.sections.size(); ++i) {
    if (image.sections[i].mapped) by_address_.push_back(i);
  }
  std::ranges::stable_sort(by_address_, {}, [&](Index i) { return image.sections[i].address; });
}

Index MappedSections::index_at(Address address) const {
  const Section* sections = image_.sections.data();
  const auto after = std::partition_point(by_address_.begin(), by_address_.end(),
                                          [&](Index i) { return sections[i].address <= address; });
  if (after == by_address_.begin()) return kNoIndex;
  return address - sections[after[-1]].address < sections[after[-1]].size ? after[-1] : kNoIndex;
}

const Section* MappedSections::at(Address address) const {
  const Index index = index_at(address);
  return index != kNoIndex ? &image_.sections[index] : nullptr;
}

bool MappedSections::is_code(Address address) const {
  const Section* section = at(address);
  return section != nullptr && section->content == Content::Code;
}

Bytes MappedSections::bytes_from(Address address) const {
  const Section* section = at(address);
  if (section == nullptr || section->bytes.empty()) return {};
  return section->bytes.subspan(address - section->address);
}

std::optional<std::uint64_t> MappedSections::number_at(Address address, unsigned size) const {
  const Bytes bytes = bytes_from(address);
  if (bytes.size() < size) return std::nullopt;
  std::uint64_t number = 0;
  while (size-- > 0) number = number << 8 | bytes[size];
  return number;
}

bool MappedSections::are_apart() const {
  Address taken = 0;
  for (const Index i : by_address_) {
    const Section& section = image_.sections[i];
    if (section.address < taken || section.size > ~section.address) return false;
    taken = section.address + section.size;
  }
  return true;
}

Index split_section(Image& image, Index section, Address address) {
  Section& front = image.sections[section];
  Section back = front;
  front.size = address - front.address;
  back.size -= front.size;
  back.address = back.load_address = address;
  if (!front.bytes.empty()) {
    back.bytes = front.bytes.subspan(front.size);
    front.bytes = front.bytes.first(front.size);
  }
  image.sections.push_back(std::move(back));
  return static_cast<Index>(image.sections.size() - 1);
}

}  // namespace sizediff

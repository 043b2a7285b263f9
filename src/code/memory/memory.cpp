#include "code/memory/memory.h"

#include <algorithm>

namespace sizediff {

std::optional<std::string_view> leading_string(Bytes bytes) {
  std::size_t continuations = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const std::uint8_t byte = bytes[i];
    if (continuations > 0) {
      if ((byte & 0xc0) != 0x80) return std::nullopt;
      --continuations;
    } else if (byte == 0) {
      return as_text(bytes.first(i));
    } else if (byte >= 0xc2 && byte <= 0xf4) {
      continuations = byte >= 0xf0 ? 3 : byte >= 0xe0 ? 2 : 1;
    } else if (byte >= 0x7f ||
               (byte < 0x20 && byte != '\n' && byte != '\t' && byte != '\r' && byte != 0x1b)) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

Memory::Memory(const Image& image) : image_(image) {
  for (Index i = 0; i < image.sections.size(); ++i) {
    if (image.sections[i].mapped && image.sections[i].size > 0) sections_.push_back(i);
  }
  std::stable_sort(sections_.begin(), sections_.end(), [&](Index a, Index b) {
    return image.sections[a].address < image.sections[b].address;
  });
  std::vector<Address> starts;
  starts.reserve(sections_.size());
  for (const Index i : sections_) starts.push_back(image.sections[i].address);
  index_ = AddressIndex(std::move(starts));
}

const Section* Memory::section_at(Address address) const {
  const Index found = index_.at_or_below(address);
  if (found == kNoIndex) return nullptr;
  const Section& section = image_.sections[sections_[found]];
  return address - section.address < section.size ? &section : nullptr;
}

Bytes Memory::bytes_from(Address address) const {
  const Section* section = section_at(address);
  if (section == nullptr || section->bytes.empty()) return {};
  return section->bytes.subspan(address - section->address);
}

std::optional<std::uint64_t> Memory::read(Address address, unsigned size) const {
  const Bytes bytes = bytes_from(address);
  if (size > 8 || bytes.size() < size) return std::nullopt;
  std::uint64_t value = 0;
  for (unsigned i = 0; i < size; ++i) {
    value = value << 8 | bytes[image_.target.big_endian ? i : size - 1 - i];
  }
  return value;
}

std::optional<Address> Memory::pointer_at(Address address) const {
  const auto found =
      std::partition_point(image_.pointers.begin(), image_.pointers.end(),
                           [&](const Pointer& pointer) { return pointer.at < address; });
  if (found != image_.pointers.end() && found->at == address) return found->target;
  if (image_.target.position_independent) return std::nullopt;
  const auto word = read(address, image_.target.pointer_size);
  return word ? std::optional(without_thumb_bit(*word)) : std::nullopt;
}

Address Memory::without_thumb_bit(Address address) const {
  if (image_.target.architecture != Architecture::Arm || (address & 1) == 0) return address;
  const Section* section = section_at(address);
  if (section == nullptr || section->content != Content::Code) return address;
  // Firmware keeps its constants in .text too, and those can lie at odd addresses.
  const auto& changes = image_.mode_changes;
  const auto above = std::partition_point(
      changes.begin(), changes.end(), [&](const ModeChange& c) { return c.address <= address; });
  const bool data = above != changes.begin() && std::prev(above)->mode == CodeMode::Data;
  return data ? address : address - 1;
}

}  // namespace sizediff

#include "code/layout/placements.h"

namespace sizediff {

Placements::Placements(const Image& image) : image_(image), first_(image.sections.size() + 1) {
  std::vector<InputSection> sorted = image.input_sections;
  if (!std::is_sorted(sorted.begin(), sorted.end(), is_placed_before<InputSection>)) {
    std::stable_sort(sorted.begin(), sorted.end(), is_placed_before<InputSection>);
  }
  std::size_t kept = 0;
  for (InputSection input : sorted) {
    const Section& section = image.sections[input.section];
    Address start = std::max(input.address, section.address);
    if (kept > 0 && sorted[kept - 1].section == input.section) {
      start = std::max(start, sorted[kept - 1].address + sorted[kept - 1].size);
    }
    const Address end = std::min(input.address + input.size, section.address + section.size);
    if (start >= end) continue;
    input.address = start;
    input.size = end - start;
    sorted[kept++] = input;
    ++first_[input.section + 1];
  }
  sorted.resize(kept);
  inputs_ = std::move(sorted);
  for (std::size_t i = 1; i < first_.size(); ++i) first_[i] += first_[i - 1];
}

std::span<const InputSection> Placements::from(Index section, Address address) const {
  const auto end = inputs_.begin() + first_[section + 1];
  return {std::partition_point(
              inputs_.begin() + first_[section], end,
              [&](const InputSection& input) { return input.address + input.size <= address; }),
          end};
}

const InputSection* Placements::at(Index section, Address address) const {
  const auto inputs = from(section, address);
  return !inputs.empty() && inputs[0].address <= address ? inputs.data() : nullptr;
}

Index Placements::object_at(Index section, Address address) const {
  const InputSection* input = at(section, address);
  return input != nullptr ? input->object : image_.sections[section].object;
}

}  // namespace sizediff

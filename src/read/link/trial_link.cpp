#include "read/link/trial_link.h"

#include <map>
#include <string>
#include <tuple>

#include "read/pseudo_sections.h"

namespace sizediff {
namespace {

// Two words, as AArch64 can load a vector only from a multiple of its size.
std::uint64_t slot_size(const Image& image) { return 2 * std::uint64_t{image.target.pointer_size}; }

// A slot stands for a symbol: as an entry of a global offset table, as a veneer for a branch that
// does not reach, or as the place of an import, which has no other.
class UnitLinker {
 public:
  UnitLinker(Image& image, const Definitions& definitions, Address slots)
      : image_(image), definitions_(definitions), first_slot_(slots) {}

  void apply(Patch patch) {
    if (const auto found = definitions_.find(patch.name); found != definitions_.end()) {
      patch.home = found->second->section;
      patch.symbol = found->second->address;
      patch.name = {};
    }
    Address destination = patch.symbol + patch.offset;
    Address target = target_of(patch);
    const auto distance = [&] { return static_cast<std::int64_t>(destination - patch.origin); };
    if (!patch.name.empty() || patch.through_slot || !reaches(patch.field, distance())) {
      destination = target = slot_for(patch);
    }
    const bool fits = reaches(patch.field, distance());
    if (fits) write_field(patch.field, place_of(patch), destination, patch.origin);
    // A branch within its section is the same wherever that lies.
    if (is_branch(patch.field) && patch.home == patch.section) return;
    image_.fixups.push_back({patch.at, is_first_part(patch.field) ? 0 : target,
                             fits ? bytes_of(patch.field) : std::uint8_t{0}});
  }

  void finish() {
    if (!slot_bytes_.empty()) {
      const auto index = static_cast<Index>(image_.sections.size());
      image_.sections.push_back({.name = std::string(kTrialSlots),
                                 .address = first_slot_,
                                 .size = slot_bytes_.size(),
                                 .content = Content::Metadata,
                                 .mapped = true,
                                 .purpose = Purpose::OffsetTable});
      starts_[index] = copies_.size();
      copies_ += slot_bytes_;
    }
    if (copies_.empty()) return;
    const Bytes kept =
        image_.files.emplace_back(image_.provenance.path, std::move(copies_)).bytes();
    for (const auto& [index, start] : starts_) {
      image_.sections[index].bytes = kept.subspan(start, image_.sections[index].size);
    }
  }

 private:
  Address target_of(const Patch& patch) const {
    if (patch.home == kNoIndex) return 0;
    const Section& home = image_.sections[patch.home];
    const Address place = patch.symbol + patch.offset;
    if (patch.offset_unknown || patch.offset < 0 || place - home.address >= home.size) {
      return patch.by_section ? 0 : patch.symbol;
    }
    const bool may_be_thumb =
        home.content == Content::Code && image_.target.architecture == Architecture::Arm;
    return may_be_thumb ? place & ~Address{1} : place;
  }

  // An import's slot holds the offset into it that is meant.
  Address slot_for(const Patch& patch) {
    const auto [entry, fresh] = slots_.try_emplace({patch.name, patch.symbol, patch.offset},
                                                   first_slot_ + slot_bytes_.size());
    const Address slot = entry->second;
    if (!fresh) return slot;
    std::string bytes(slot_size(image_), '\0');
    if (patch.name.empty()) {
      image_.pointers.push_back({slot, patch.symbol + patch.offset});
    } else {
      image_.imports.push_back({slot, patch.name});
      write_field(Field::Word, writable(bytes), patch.offset, 0);
    }
    slot_bytes_ += bytes;
    return slot;
  }

  static std::span<std::uint8_t> writable(std::string& bytes) {
    return {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()};
  }

  std::span<std::uint8_t> place_of(const Patch& patch) {
    const Section& section = image_.sections[patch.section];
    const auto [entry, fresh] = starts_.try_emplace(patch.section, copies_.size());
    if (fresh) copies_ += as_text(section.bytes);
    return writable(copies_).subspan(entry->second + (patch.at - section.address));
  }

  Image& image_;
  const Definitions& definitions_;
  Address first_slot_;
  std::map<std::tuple<std::string_view, Address, std::int64_t>, Address> slots_;
  std::string slot_bytes_;
  // The patched sections end to end, and where each starts.
  std::string copies_;
  std::map<Index, std::size_t> starts_;
};

}  // namespace

Definitions find_definitions(const Image& image) {
  Definitions definitions;
  for (const bool weak : {false, true}) {
    for (const Symbol& symbol : image.symbols) {
      if (!symbol.local && symbol.weak == weak) definitions.emplace(symbol.name, &symbol);
    }
  }
  return definitions;
}

Address TrialLink::add(std::vector<Patch> patches, Address slots) {
  const Address end = slots + patches.size() * slot_size(image_);
  patches.shrink_to_fit();
  units_.push_back({std::move(patches), slots});
  return end;
}

void TrialLink::finish(const Definitions& definitions) {
  for (; !units_.empty(); units_.pop_front()) {
    UnitLinker linker(image_, definitions, units_.front().slots);
    for (const Patch& patch : units_.front().patches) linker.apply(patch);
    linker.finish();
  }
}

}  // namespace sizediff

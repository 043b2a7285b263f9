#include "code/rehearsal/paper_state.h"

#include <algorithm>
#include <utility>

namespace sizediff {

// The first slot that ends after the address.
std::vector<Scratchpad::Slot>::const_iterator Scratchpad::first_past(Address address) const {
  const Slot* const slots = slots_.data();
  std::size_t low = 0;
  for (std::size_t high = slots_.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (slots[middle].address + slots[middle].size <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return slots_.begin() + static_cast<std::ptrdiff_t>(low);
}

Word Scratchpad::load(Address address, unsigned size) const {
  Word value;
  for (auto slot = first_past(address); slot != slots_.end() && slot->address < address + size;
       ++slot) {
    if (slot->address == address && slot->size == size) return slot->value;
    if (slot->value.base != kNoIndex) continue;
    const auto moved = [&](std::uint64_t word) {
      return (slot->address < address ? word >> 8 * (address - slot->address)
                                      : word << 8 * (slot->address - address)) &
             mask_of_bytes(size);
    };
    value.bits |= moved(slot->value.bits);
    value.known |= moved(slot->value.known);
    value.marks |= slot->value.marks;
  }
  return value;
}

void Scratchpad::forget(Address address, std::uint64_t size) {
  const auto first = first_past(address);
  auto last = first;
  while (last != slots_.end() && last->address < address + size) ++last;
  if (first == last) return;
  // What sticks out at either end stays.
  const Address start = first->address;
  const Address end = std::prev(last)->address + std::prev(last)->size;
  const auto rest = [&](Address from, Address to) {
    const auto length = static_cast<unsigned>(from < to ? to - from : 0);
    return Slot{from, length, length > 0 ? load(from, length) : Word()};
  };
  const std::array ends = {rest(address + size, end), rest(start, address)};
  auto at = slots_.erase(first, last);
  for (const Slot& slot : ends) {
    if (!slot.value.says_nothing()) at = slots_.insert(at, slot);
  }
}

void Scratchpad::store(Address address, unsigned size, const Word& value) {
  forget(address, size);
  Slot slot = {address, size, value};
  if (value.base == kNoIndex) {
    slot.value.bits &= mask_of_bytes(size);
    slot.value.known &= mask_of_bytes(size);
  }
  if (!slot.value.says_nothing()) slots_.insert(first_past(address), slot);
}

void Scratchpad::copy(Address to, Address from, std::uint64_t size) {
  std::vector<Slot> copied;
  for (auto slot = first_past(from); slot != slots_.end() && slot->address < from + size; ++slot) {
    const Address start = std::max(slot->address, from);
    const auto length =
        static_cast<unsigned>(std::min(slot->address + slot->size, from + size) - start);
    copied.push_back({start - from + to, length, load(start, length)});
  }
  forget(to, size);
  for (const Slot& slot : copied) store(slot.address, slot.size, slot.value);
}

void Scratchpad::forget_array(Address address) {
  // The index may count from 1.
  constexpr Address kLongestGap = 8;
  const auto first = first_past(address);
  auto last = first;
  for (Address next = address + kLongestGap; last != slots_.end() && last->address <= next;
       ++last) {
    const Word& value = last->value;
    if (value.base != kNoIndex || value.marks != 0 || kStackTop - value.bits < kStackSize ||
        last->size != first->size) {
      break;
    }
    next = last->address + last->size;
  }
  slots_.erase(first, last);
}

bool Scratchpad::join(const Scratchpad& other) {
  bool changed = false;
  auto twin = other.slots_.begin();
  for (Slot& slot : slots_) {
    while (twin != other.slots_.end() && twin->address < slot.address) ++twin;
    const bool has_twin =
        twin != other.slots_.end() && twin->address == slot.address && twin->size == slot.size;
    Word theirs = has_twin ? twin->value : other.load(slot.address, slot.size);
    if (theirs == slot.value) continue;
    // Without the upper half, a 32-bit address in the stack would not be known for one.
    const std::uint64_t upper = ~mask_of_bytes(slot.size);
    Word ours = slot.value;
    for (Word* it : {&ours, &theirs}) it->known |= it->base == kNoIndex ? upper : 0;
    Word both = joined(ours, theirs);
    both.known &= ~upper;
    changed |= std::exchange(slot.value, both) != both;
  }
  if (changed) std::erase_if(slots_, [](const Slot& slot) { return slot.value.says_nothing(); });
  return changed;
}

bool PaperState::join(const PaperState& other) {
  bool changed = memory.join(other.memory);
  const auto update = [&](auto& value, const auto& fresh) {
    changed |= std::exchange(value, fresh) != fresh;
  };
  Word* const ours = registers.data();
  const Word* const theirs = other.registers.data();
  for (Register r = 0; r < kScratch; ++r) {
    if (ours[r] != theirs[r]) update(ours[r], joined(ours[r], theirs[r]));
  }
  update(flags, joined_flags(flags, other.flags));
  update(has_worked, has_worked || other.has_worked);
  if (last_branch != other.last_branch) last_branch = Decider::Inputs;
  return changed;
}

}  // namespace sizediff

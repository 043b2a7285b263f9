#include "code/rehearsal/stage.h"

namespace sizediff {
namespace {

// A list in a box, its tensors and their shapes are the deepest that arguments go.
constexpr unsigned kDeepest = 6;
// Longer copies are of elements.
constexpr std::uint64_t kLongestStructure = 512;
// Below this offset, a byte at an unknown address is as likely an element as a dtype.
constexpr std::int64_t kLeastTellingOffset = 8;

bool is_in_scratchpad(const Word& address) {
  return address.is_exact() && vector_address(kScratch) - address.bits < kStackSize;
}

Word moved(Word address, std::uint64_t offset) {
  if (address.is_exact() || address.base < Word::kAstray) address.bits += offset;
  return address;
}

}  // namespace

Stage::Stage(const Surroundings& surroundings, const Casting& casting)
    : surroundings_(surroundings),
      casting_(casting),
      pointer_size_(surroundings.memory.image().target.pointer_size) {}

Word Stage::parameter(unsigned number) {
  if (casting_.is_boxed && number > 1) return {};
  const bool is_argument = number > 0 && !casting_.is_boxed;
  origins_.push_back({.argument = is_argument ? number : kNoArgument,
                      .is_context = number == 0,
                      .is_row = number == 1 && casting_.is_boxed});
  return {.base = static_cast<Index>(origins_.size() - 1)};
}

bool Stage::is_constant_data(const Word& address) const {
  const Section* section =
      address.is_exact() ? surroundings_.memory.section_at(address.bits) : nullptr;
  return section != nullptr && !section->bytes.empty() &&
         (!section->writable || section->purpose == Purpose::RelocatedConstants ||
          section->purpose == Purpose::OffsetTable);
}

Word Stage::load_constant(const Word& address, unsigned size) const {
  const Memory& memory = surroundings_.memory;
  // A variable that a dtype picks, or a flag, may be a selection that is made at run time.
  if (!is_constant_data(address)) {
    const bool may_select = size < 4 || (address.marks & Word::kSettled) != 0;
    return may_select && memory.section_at(address.bits) != nullptr ? kLostWord : Word();
  }
  // An import's slot stands for the import.
  const Extent* extent = surroundings_.layout.extent_at(address.bits);
  if (extent != nullptr && extent->kind == ExtentKind::Linkage &&
      surroundings_.layout.entities[extent->entity].kind == OwnerKind::Import) {
    return exact(address.bits);
  }
  const auto pointer = size == pointer_size_ && memory.image().target.position_independent
                           ? memory.pointer_at(address.bits)
                           : std::nullopt;
  const auto number = pointer ? pointer : memory.read(address.bits, size);
  // What fills a word is as a rule an address, and what lies behind that is no more settled for it.
  const std::uint8_t marks = size < pointer_size_ ? Word::kSettled : address.marks;
  return number ? exact(*number, marks) : Word();
}

Word Stage::dtype_of(ArgumentPlace argument) const {
  const auto found = casting_.dtypes.find(argument);
  if (found != casting_.dtypes.end()) return exact(found->second, Word::kSettled);
  if (casting_.other_dtype) return exact(*casting_.other_dtype, Word::kSettled);
  return casting_.dtypes.empty() ? Word() : kLostWord;
}

bool Stage::lies_behind_tensor(const Origin& origin) const {
  return origin.parent != kNoIndex && origins_[origin.parent].is_tensor;
}

Word Stage::load_argument(PaperState& state, const Word& address, unsigned size, Address by) {
  const Origin origin = origins_[address.base];
  const auto offset = static_cast<std::int64_t>(address.bits);
  const TensorLayout& layout = casting_.layout;
  if (origin.argument != kNoArgument && !lies_behind_tensor(origin)) {
    const bool is_box = casting_.is_boxed && origin.depth == 0;
    if (size == 1 && offset == layout.dtype && !is_box) {
      origins_[address.base].is_tensor = true;
      readings_.tensors.insert(origin.argument);
      return dtype_of(origin.argument);
    }
    if (size == 4 && offset == layout.tag && is_box) {
      readings_.tagged.insert(origin.argument);
      const auto tag = casting_.tags.find(origin.argument);
      return tag != casting_.tags.end() ? exact(tag->second) : Word();
    }
    state.has_worked |= size == pointer_size_ && offset == layout.elements && !is_box;
    if (layout.dtype < 0 && size == 1 && offset > 0 && !is_box) {
      readings_.bytes[{origin.depth, offset}].insert(by);
    }
    if (layout.dtype < 0 && size == 4 && is_box) readings_.words[offset].insert(by);
  }
  if (size != pointer_size_ || origin.depth >= kDeepest || origin.is_context) return {};
  const auto [child, is_new] = children_.try_emplace({address.base, offset}, origins_.size());
  if (is_new && origin.is_row) {
    origins_.push_back({offset});
  } else if (is_new) {
    origins_.push_back({origin.argument, origin.depth + 1, address.base});
  }
  return {.base = child->second};
}

Word Stage::load(PaperState& state, const Word& address, unsigned size, Address by) {
  if (is_in_scratchpad(address)) return state.memory.load(address.bits, size);
  if (address.is_exact()) return load_constant(address, size);
  if (address.base == Word::kInStack) return {};
  if (address.base == Word::kAstray) {
    const auto offset = static_cast<std::int64_t>(address.bits);
    const bool is_dtype = size == 1 && offset == casting_.layout.dtype;
    if (offset < kLeastTellingOffset || (!is_dtype && offset != casting_.layout.elements))
      return {};
    readings_.has_strays = true;
    return is_dtype ? dtype_of(kNoArgument) : Word();
  }
  if (address.base != kNoIndex) return load_argument(state, address, size, by);
  return address.is_lost() ? kLostWord : Word();
}

bool Stage::store(PaperState& state, const Word& address, unsigned size, const Word& value) {
  if (is_in_scratchpad(address)) {
    state.memory.store(address.bits, size, value);
  } else if (address.base == Word::kInStack) {
    state.memory.forget_array(address.bits);
  } else if (address.base < origins_.size() && origins_[address.base].is_context) {
    return !value.is_exact(size) || (value.bits & mask_of_bytes(size)) == 0;
  } else if (!address.is_exact() && casting_.layout.elements < 0) {
    // Where the elements' place is not known, they are whatever is written outside a tensor itself.
    const Origin* origin = address.base < origins_.size() ? &origins_[address.base] : nullptr;
    state.has_worked |= origin == nullptr || lies_behind_tensor(*origin);
  }
  return true;
}

void Stage::spoil(PaperState& state, const Word& address, const Word& size) {
  if (!is_in_scratchpad(address)) {
    store(state, address, 1, {});
  } else if (size.is_exact() && size.bits < kStackSize) {
    state.memory.forget(address.bits, size.bits);
  } else {
    state.memory.forget_array(address.bits);
  }
}

void Stage::copy(PaperState& state, const Word& to, const Word& from, const Word& size) {
  if (!is_in_scratchpad(to) || !size.is_exact() || size.bits > kLongestStructure) {
    return spoil(state, to, size);
  }
  if (is_in_scratchpad(from)) return state.memory.copy(to.bits, from.bits, size.bits);
  state.memory.forget(to.bits, size.bits);
  if (!from.is_exact() && from.base >= origins_.size()) return;
  const auto word = static_cast<unsigned>(std::min<std::uint64_t>(size.bits, pointer_size_));
  for (std::uint64_t at = 0; word > 0 && at + word <= size.bits; at += word) {
    state.memory.store(to.bits + at, word, load(state, moved(from, at), word));
  }
}

void Stage::hand_over(PaperState& state, const Word& argument) {
  if (argument.points_into_stack()) state.memory.forget_array(argument.bits);
  state.has_worked |= casting_.layout.elements < 0 && argument.base < origins_.size() &&
                      lies_behind_tensor(origins_[argument.base]);
}

}  // namespace sizediff

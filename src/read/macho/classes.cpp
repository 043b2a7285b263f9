// A class is a tree of small lists, which only the runtime walks. They are found from the lists of
// classes and categories, and so in a stripped file too. The layouts are the 64-bit runtime's, as
// Clang's CGObjCMac.cpp writes them.
#include <algorithm>
#include <map>

#include "read/macho/parts.h"
#include "read/readers.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kWord = 8;
constexpr std::uint64_t kClassSize = 5 * kWord;
constexpr std::uint64_t kDescriptionSize = 9 * kWord;
constexpr std::uint64_t kCategorySize = 6 * kWord;
constexpr std::string_view kClassPrefix = "OBJC_CLASS_$_";

class ClassGatherer {
 public:
  explicit ClassGatherer(Image& image) : image_(image), space_(image) {}

  void run() {
    for (const bool categories : {false, true}) {
      for (const Section& section : image_.sections) {
        if (section.name != (categories ? "__objc_catlist" : "__objc_classlist")) continue;
        for (std::uint64_t at = 0; at + kWord <= section.bytes.size(); at += kWord) {
          owner_ = word(section.address + at, 0);
          if (categories ? add_category() : add_class()) take(section.address + at, kWord);
        }
      }
    }
    if (!owners_.empty()) hand_over();
  }

 private:
  struct Part {
    std::uint64_t size = 0;
    Address owner = 0;
  };

  // What a record's word points to; 0 for nothing.
  Address word(Address record, unsigned number) const {
    const Address at = record + number * kWord;
    const auto found = std::ranges::lower_bound(image_.pointers, at, {}, &Pointer::at);
    return record != 0 && found != image_.pointers.end() && found->at == at ? found->target : 0;
  }

  std::string_view text_at(Address address) const {
    constexpr std::size_t kLongest = 1024;
    const std::string_view text = as_text(space_.bytes_from(address)).substr(0, kLongest);
    return text.substr(0, text.find('\0'));
  }

  bool is_free(Address address, std::uint64_t size) const {
    const Section* section = space_.at(address);
    const auto next = parts_.lower_bound(address);
    return section != nullptr && section->content == Content::Data &&
           size <= space_.bytes_from(address).size() && size <= UINT32_MAX &&
           owner_of(address) == 0 && (next == parts_.end() || next->first - address >= size);
  }

  bool take(Address address, std::uint64_t size) {
    return is_free(address, size) && parts_.emplace(address, Part{size, owner_}).second;
  }

  Address owner_of(Address address) const {
    auto part = parts_.upper_bound(address);
    if (part == parts_.begin()) return 0;
    --part;
    return address - part->first < part->second.size ? part->second.owner : 0;
  }

  // Methods, variables or properties: the size of an entry, their count, and the entries. Linkers
  // rewrite methods as three distances, to a selector, the types and the code.
  void take_list(Address list) {
    constexpr std::uint64_t kRelative = 0x80000000;
    const std::uint64_t form = space_.number_at(list, 4).value_or(0);
    const std::uint64_t size = 8 + (form & 0xfffc) * space_.number_at(list + 4, 4).value_or(0);
    if (!take(list, size) || (form & kRelative) == 0 || image_.provenance.kind == BuildKind::Object)
      return;
    for (Address at = list + 8; at < list + size; at += 4) {
      found_.push_back({at, at + sign_extend(space_.number_at(at, 4).value_or(0), 32)});
    }
  }

  void take_protocols(Address list) {
    const std::uint64_t count = space_.number_at(list, 4).value_or(0);
    take(list, kWord * (1 + count));
  }

  // Swift keeps flags in the low bits of the pointer.
  Address description_of(Address of_class) const { return word(of_class, 4) & ~Address{7}; }

  void take_description(Address description) {
    if (!take(description, kDescriptionSize)) return;
    for (const unsigned list : {4, 6, 8}) take_list(word(description, list));
    take_protocols(word(description, 5));
  }

  bool add_class() {
    const std::string_view name = text_at(word(description_of(owner_), 3));
    if (name.empty() || !take(owner_, kClassSize)) return false;
    owners_[owner_] = std::string(kClassPrefix) + std::string(name);
    take_description(description_of(owner_));
    const Address metaclass = word(owner_, 0);
    if (take(metaclass, kClassSize)) take_description(description_of(metaclass));
    return true;
  }

  std::string_view class_extended() const {
    const auto import = std::ranges::lower_bound(image_.imports, owner_ + kWord, {}, &Import::at);
    if (import == image_.imports.end() || import->at != owner_ + kWord) {
      return text_at(word(description_of(word(owner_, 1)), 3));
    }
    return import->name.substr(import->name.starts_with(kClassPrefix) ? kClassPrefix.size() : 0);
  }

  bool add_category() {
    const std::string_view name = text_at(word(owner_, 0));
    if (name.empty() || !take(owner_, kCategorySize)) return false;
    owners_[owner_] =
        "_OBJC_$_CATEGORY_" + std::string(class_extended()) + "_$_" + std::string(name);
    for (const unsigned list : {2, 3, 5}) take_list(word(owner_, list));
    take_protocols(word(owner_, 4));
    return true;
  }

  void name_owners() {
    std::erase_if(image_.symbols, [&](const Symbol& symbol) {
      const Address owner = owner_of(symbol.address);
      return owner != 0 && owner != symbol.address;
    });
    // The runtime finds a class by its name, so a linker keeps each.
    for (Symbol& symbol : image_.symbols) {
      if (owner_of(symbol.address) == 0) continue;
      owners_.erase(symbol.address);
      symbol.exported = true;
      if (!symbol.open_ended || !symbol.name.starts_with(kClassPrefix)) continue;
      symbol.size = kClassSize;
      symbol.open_ended = false;
    }
    for (const auto& [address, name] : owners_) {
      image_.symbols.push_back({.name = image_.texts[image_.texts.intern(name)],
                                .address = address,
                                .size = parts_[address].size,
                                .section = space_.index_at(address),
                                .kind = SymbolKind::Variable,
                                .exported = true});
    }
  }

  // What refers to a part, or is referred to by one, then does so with its owner.
  void hand_over() {
    name_owners();
    const auto move = [&](Address& address) {
      const Address owner = owner_of(address);
      if (owner != 0 && address - owner >= parts_[owner].size) address = owner;
    };
    image_.pointers.insert(image_.pointers.end(), found_.begin(), found_.end());
    for (Pointer& pointer : image_.pointers) {
      move(pointer.at);
      move(pointer.target);
    }
    for (Import& import : image_.imports) move(import.at);
    for (Attachment& attachment : image_.attachments) move(attachment.serves);
    for (const auto& [address, part] : parts_) {
      if (address == part.owner) continue;
      image_.attachments.push_back(
          {address, part.owner, static_cast<std::uint32_t>(part.size), space_.index_at(address)});
    }
    sort_by_address(image_);
  }

  Image& image_;
  MappedSections space_;
  // The class or category in hand.
  Address owner_ = 0;
  std::map<Address, std::string> owners_;
  std::map<Address, Part> parts_;
  std::vector<Pointer> found_;
};

}  // namespace

void gather_classes(Image& image) {
  if (image.target.pointer_size == kWord) ClassGatherer(image).run();
}

}  // namespace sizediff

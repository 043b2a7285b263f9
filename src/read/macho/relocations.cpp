// LIEF finds these tables, but stops at 65,535 entries and drops an entry's width and addend, so
// the eight bytes are taken apart here. The numbers are those of <mach-o/x86_64/reloc.h> and
// <mach-o/arm64/reloc.h>.
#include "read/macho/relocations.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace sizediff {
namespace {

constexpr std::uint64_t kEntrySize = 8;
constexpr std::uint8_t kPlainAddress = 0;

struct Entry {
  std::uint32_t offset = 0;
  // Of a symbol if `is_external`, else of a section; the field then holds the address.
  std::uint32_t number = 0;
  std::uint8_t width = 0;
  std::uint8_t type = 0;
  bool is_external = false;
};

Entry read_entry(ByteReader& reader) {
  const std::uint32_t offset = reader.u32();
  const std::uint32_t word = reader.u32();
  // With the top bit it is scattered, as only those of 32-bit processors are.
  return {offset >> 31 != 0 ? offset & 0xffffff : offset, word & 0xffffff,
          static_cast<std::uint8_t>(1 << (word >> 25 & 3)), static_cast<std::uint8_t>(word >> 28),
          (word >> 27 & 1) != 0};
}

struct Recipe {
  Field field = Field::Unknown;
  bool is_relative = false;
  bool through_slot = false;
  // How far the program counter is ahead of the field.
  std::uint8_t lead = 0;
};

Recipe x86_recipe(std::uint8_t type) {
  switch (type) {
    case 1:  // SIGNED
    case 2:  // BRANCH
      return {Field::Word, true, false, 4};
    case 3:  // GOT_LOAD
    case 4:  // GOT
    case 9:  // TLV
      return {Field::Word, true, true, 4};
    case 6:  // SIGNED_1, SIGNED_2 and SIGNED_4: a constant of that size follows the field
    case 7:
    case 8:
      return {Field::Word, true, false, static_cast<std::uint8_t>(4 + (1 << (type - 6)))};
    default:
      return {};
  }
}

Recipe arm64_recipe(std::uint8_t type) {
  switch (type) {
    case 2:
      return {Field::AArch64Branch26, true};
    case 3:
      return {Field::AArch64Page, true};
    case 4:
      return {Field::AArch64Low12};
    case 5:  // GOT_LOAD_PAGE21
    case 8:  // TLVP_LOAD_PAGE21
      return {Field::AArch64Page, true, true};
    case 6:
    case 9:
      return {Field::AArch64Low12, false, true};
    case 7:  // POINTER_TO_GOT
      return {Field::Word, true, true};
    default:
      return {};
  }
}

class RelocationReader {
 public:
  RelocationReader(const MachOFile& file, const MappedSections& space, LinkTables& tables,
                   Image& image)
      : file_(file),
        space_(space),
        tables_(tables),
        image_(image),
        x86_(file.processor == Processor::X86_64) {}

  ObjectRelocations run() {
    for (const lief::MachOSection& section : file_.tables.sections) {
      const bool is_compact = file_.tables[section.name] == "__compact_unwind";
      if (section.relocations.size == 0 || !(is_compact || is_loaded(file_, section)) ||
          !fits(section.offset, section.size, file_.bytes.size())) {
        continue;
      }
      const std::vector<Patch> patches = read(section, is_compact);
      is_compact ? add_compact_entries(section, patches) : add_patches(section, patches);
    }
    std::ranges::stable_sort(found_.of_frames, {}, &Pointer::at);
    return std::move(found_);
  }

 private:
  // An entry can give the addend of the next, or a symbol to subtract from its.
  std::vector<Patch> read(const lief::MachOSection& section, bool is_compact) {
    const bool is_known = target_of(file_).architecture != Architecture::Other;
    const Bytes bytes = file_.bytes.subspan(section.offset, section.size);
    std::vector<Patch> patches;
    std::int64_t addend = 0;
    std::optional<Entry> subtracted;
    ByteReader reader(file_.bytes.subspan(section.relocations.start, section.relocations.size), {});
    while (!reader.at_end()) {
      const Entry entry = read_entry(reader);
      if (!fits(entry.offset, entry.width, bytes.size())) continue;
      const Address at = file_.shift + section.address + entry.offset;
      if (!is_compact) tables_.relocations.give(kEntrySize, at);
      if (!is_known) continue;
      if (!x86_ && entry.type == 10) {
        addend = sign_extend(entry.number, 24);
      } else if (entry.type == (x86_ ? 5 : 1)) {
        subtracted = entry;
      } else if (entry.width >= 4) {
        patches.push_back(patch_for(entry, at, bytes.subspan(entry.offset),
                                    std::exchange(addend, 0),
                                    std::exchange(subtracted, std::nullopt)));
      }
    }
    return patches;
  }

  void set_symbol(std::uint32_t number, Patch& patch) const {
    if (number >= file_.names.size()) throw Damage("it refers to a symbol that it does not have");
    const lief::MachOSymbol& symbol = file_.tables.symbols[number];
    if (is_defined(symbol)) {
      patch.symbol = symbol.value + file_.shift;
      patch.home = space_.index_at(patch.symbol);
    } else {
      patch.name = source_name(file_.names[number]);
    }
  }

  Patch patch_for(const Entry& entry, Address at, Bytes place, std::int64_t addend,
                  const std::optional<Entry>& subtracted) const {
    const Recipe recipe = entry.type == kPlainAddress
                              ? Recipe{entry.width == 8 ? Field::DoubleWord : Field::Word}
                          : x86_ ? x86_recipe(entry.type)
                                 : arm64_recipe(entry.type);
    Patch patch = {.at = at,
                   .section = space_.index_at(at),
                   .field = recipe.field,
                   .through_slot = recipe.through_slot,
                   .offset = addend,
                   .origin = recipe.is_relative ? at + recipe.lead : 0};
    if (x86_ || entry.type == kPlainAddress) {
      const std::uint64_t stored = read_field(recipe.field, place);
      patch.offset = static_cast<std::int64_t>(stored + (recipe.lead > 4 ? recipe.lead - 4 : 0));
    }
    if (entry.is_external) set_symbol(entry.number, patch);
    if (subtracted) {
      Patch other = {.symbol = file_.shift};
      if (subtracted->is_external) set_symbol(subtracted->number, other);
      if (!entry.is_external) patch.symbol = file_.shift;
      patch.origin = other.symbol - std::exchange(patch.offset, 0);
      patch.offset_unknown = true;
    } else if (!entry.is_external) {
      patch.symbol = (recipe.is_relative ? at + 4 : file_.shift) + std::exchange(patch.offset, 0);
      patch.home = space_.index_at(patch.symbol);
    }
    return patch;
  }

  // 0 for what lies outside the object.
  Address destination_of(const Patch& patch) const {
    if (patch.home == kNoIndex) return 0;
    const Address place = patch.symbol + patch.offset;
    return patch.offset > 0 && space_.index_at(place) == patch.home ? place : patch.symbol;
  }

  void add_patches(const lief::MachOSection& section, const std::vector<Patch>& patches) {
    const bool frames = file_.tables[section.name] == "__eh_frame";
    for (const Patch& patch : patches) {
      if (const Address target = destination_of(patch); target != 0) {
        (frames ? found_.of_frames : image_.pointers).push_back({patch.at, target});
      } else if (!patch.name.empty() && !frames) {
        image_.imports.push_back({patch.at, patch.name});
      }
      if (patch.section != kNoIndex && image_.sections[patch.section].content != Content::Unwind &&
          size_of(patch.field) <= space_.bytes_from(patch.at).size()) {
        found_.patches.push_back(patch);
      }
    }
  }

  // Each has its function, that one's length and encoding, a personality and an exception table.
  void add_compact_entries(const lief::MachOSection& section, std::vector<Patch> patches) {
    constexpr std::uint64_t kSize = 32;
    constexpr std::uint64_t kExceptionTable = 24;
    std::ranges::stable_sort(patches, {}, &Patch::at);
    Address function = 0;
    for (const Patch& patch : patches) {
      const std::uint64_t field = (patch.at - file_.shift - section.address) % kSize;
      if (field == 0) {
        function = destination_of(patch);
        tables_.compact_unwind.give(kSize, function);
      }
      tables_.relocations.give(kEntrySize, function);
      if (field == kExceptionTable)
        found_.exception_tables.push_back({destination_of(patch), function});
    }
  }

  const MachOFile& file_;
  const MappedSections& space_;
  LinkTables& tables_;
  Image& image_;
  bool x86_;
  ObjectRelocations found_;
};

}  // namespace

ObjectRelocations add_relocations(const MachOFile& file, const MappedSections& space,
                                  LinkTables& tables, Image& image) {
  return RelocationReader(file, space, tables, image).run();
}

}  // namespace sizediff

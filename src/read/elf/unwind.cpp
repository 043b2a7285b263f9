#include "read/elf/unwind.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "read/unwind/unwind_tables.h"

namespace sizediff {
namespace {

class ArmIndexReader {
 public:
  ArmIndexReader(const ElfFile& elf, const AddressSpace& space, UnwindTables& tables, Image& image)
      : elf_(elf), space_(space), tables_(tables), image_(image) {}

  // Pairs of words, sorted by function. The second is 1 for "cannot unwind", holds the unwind
  // instructions if its top bit is set, and else points into .ARM.extab.
  void read(const ElfSection& section) {
    std::optional<Address> open;
    UnwindReference personality;
    const auto close = [&](std::uint64_t size) {
      tables_.cover(*open, size);
      tables_.refer(personality, size);
    };
    for (ByteReader reader = elf_.reader(section); reader.remaining() >= 8;) {
      const FileRange entry{reader.position(), 8};
      const Address at = section.address + entry.offset;
      const Address function = elf_.code_address(prel31(at, reader.u32()));
      const std::uint32_t action = reader.u32();
      if (open && function > *open) close(function - *open);
      open = action == 1 ? std::nullopt : std::optional(function);
      tables_.attach(image_.sections[section.in_image], {entry.offset, entry.size}, function);
      if (action == 1) continue;
      const Address table = action >> 31 == 0 ? prel31(at + 4, action) : at + 4;
      if (action >> 31 == 0) tables_.add_exception_table(table, function);
      personality = read_personality(table, function);
    }
    if (open) close(~std::uint64_t{0});
  }

 private:
  // A first word with its top bit set has the number of one of the ABI's routines. Any other is a
  // routine's address. Then come unwind instructions, which count their words, and the handlers.
  UnwindReference read_personality(Address table, Address function) {
    const auto word = static_cast<std::uint32_t>(space_.word_at(table).value_or(0));
    if (word >> 31 != 0) {
      const std::string name = fmt::format("__aeabi_unwind_cpp_pr{}", word >> 24 & 0xf);
      return {.code = function, .name = image_.texts.intern(name)};
    }
    if (word == 0) return {};
    const std::uint64_t words = space_.word_at(table + 4).value_or(0) >> 24 & 0xff;
    tables_.add_handlers(table + 8 + 4 * words, function);
    return {function, elf_.code_address(prel31(table, word))};
  }

  Address prel31(Address at, std::uint32_t word) const {
    return elf_.is_object() ? tables_.relocated_target(at)
                            : elf_.encoding.wrap(at + sign_extend(word, 31));
  }

  const ElfFile& elf_;
  const AddressSpace& space_;
  UnwindTables& tables_;
  Image& image_;
};

}  // namespace

void add_unwind_tables(const ElfFile& elf, const AddressSpace& space,
                       std::span<const Pointer> relocated, Image& image) {
  Index first = kNoIndex;
  for (const ElfSection& section : elf.sections) first = std::min(first, section.in_image);
  const MappedSections mapped(image, first);
  const bool arm = elf.machine == EM_ARM;
  UnwindTables tables(image, mapped, {elf.encoding, arm, elf.is_object(), relocated});
  for (const ElfSection& section : elf.sections) {
    if (!section.allocated() || section.bytes.empty() || section.in_image == kNoIndex) continue;
    const Section& table = image.sections[section.in_image];
    try {
      if (section.name == ".eh_frame") tables.read_frames(table);
      if (section.name == ".eh_frame_hdr") tables.read_frame_index(table);
      if (arm && section.type == SHT_ARM_EXIDX)
        ArmIndexReader(elf, space, tables, image).read(section);
    } catch (const Damage& damage) {
      tables.note_damage(elf.name, table, damage);
    }
  }
  tables.finish();
}

}  // namespace sizediff

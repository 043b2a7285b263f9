#include "read/elf/unwind.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/prose.h"

namespace sizediff {
namespace {

// The DW_EH_PE encodings: a format in the low four bits, and what the value counts from above.
constexpr std::uint8_t kOmitted = 0xff;
constexpr std::uint8_t kFormatBits = 0x0f;
constexpr std::uint8_t kBaseBits = 0x70;
constexpr std::uint8_t kFromHere = 0x10;
constexpr std::uint8_t kSigned32FromSection = 0x3b;

std::uint64_t read_encoded(ByteReader& reader, std::uint8_t encoding) {
  switch (encoding & kFormatBits) {
    case 0x0:
    case 0x8:
      return reader.word();
    case 0x1:
      return reader.uleb();
    case 0x2:
      return reader.u16();
    case 0x3:
      return reader.u32();
    case 0x4:
    case 0xc:
      return reader.u64();
    case 0x9:
      return reader.sleb();
    case 0xa:
      return sign_extend(reader.u16(), 16);
    case 0xb:
      return sign_extend(reader.u32(), 32);
    default:
      throw Damage("a pointer has an unknown encoding");
  }
}

// What a common information entry says about the frame descriptions that use it.
struct Cie {
  std::uint8_t code_encoding = 0;
  std::uint8_t exception_table_encoding = kOmitted;
};

Cie read_cie(ByteReader& reader) {
  Cie cie;
  const std::uint8_t version = reader.u8();
  const std::string_view augmentation = reader.c_string();
  if (!augmentation.starts_with('z')) return cie;
  if (version >= 4) reader.take(2);
  reader.uleb();  // code alignment
  reader.sleb();  // data alignment
  if (version == 1) {
    reader.u8();  // return address register
  } else {
    reader.uleb();
  }
  reader.uleb();  // size of the augmentation's data
  for (const char letter : augmentation) {
    if (letter == 'R') cie.code_encoding = reader.u8();
    if (letter == 'L') cie.exception_table_encoding = reader.u8();
    if (letter == 'P') read_encoded(reader, reader.u8());
  }
  return cie;
}

class UnwindReader {
 public:
  UnwindReader(const ElfFile& elf, const AddressSpace& space, std::span<const Pointer> relocated,
               Image& image)
      : elf_(elf), space_(space), relocated_(relocated), image_(image) {}

  void read_frames(const ElfSection& section) {
    std::map<std::uint64_t, Cie> cies;
    for (ByteReader entries = elf_.reader(section); entries.remaining() >= 4;) {
      const std::uint64_t start = entries.position();
      std::uint64_t length = entries.u32();
      if (length == 0) continue;
      if (length == 0xffffffff) length = entries.u64();
      const std::uint64_t body = entries.position();
      entries.take(length);
      ByteReader entry(section.bytes.first(entries.position()), elf_.encoding);
      const std::uint32_t distance_to_cie = entry.seek(body).u32();
      if (distance_to_cie == 0) {
        cies[start] = read_cie(entry);
        continue;
      }
      const auto cie = cies.find(body - distance_to_cie);
      if (cie == cies.end()) throw Damage("a frame description has no common entry");
      read_frame(section, {start, entries.position() - start}, entry, cie->second);
    }
  }

  void read_frame_index(const ElfSection& section) {
    ByteReader reader = elf_.reader(section);
    const Bytes header = reader.take(4);
    if (header[0] != 1 || header[2] == kOmitted || header[3] != kSigned32FromSection) return;
    read_encoded(reader, header[1]);
    for (std::uint64_t count = read_encoded(reader, header[2]); count > 0; --count) {
      const FileRange entry{reader.position(), 8};
      const Address function = section.address + sign_extend(reader.u32(), 32);
      reader.u32();
      attach(section, entry, elf_.code_address(elf_.encoding.wrap(function)));
    }
  }

  // Pairs of words, sorted by function. The second is 1 for "cannot unwind", holds the unwind
  // instructions if its top bit is set, and else points into .ARM.extab.
  void read_arm_index(const ElfSection& section) {
    std::optional<Address> open;
    for (ByteReader reader = elf_.reader(section); reader.remaining() >= 8;) {
      const FileRange entry{reader.position(), 8};
      const Address at = section.address + entry.offset;
      const Address function = elf_.code_address(prel31(at, reader.u32()));
      const std::uint32_t action = reader.u32();
      if (open && function > *open) cover(*open, function - *open);
      open = action == 1 ? std::nullopt : std::optional(function);
      attach(section, entry, function);
      if (action != 1 && action >> 31 == 0) {
        exception_tables_.push_back({prel31(at + 4, action), function});
      }
    }
    if (open) cover(*open, ~std::uint64_t{0});
  }

  // Exception tables do not state their size, so each reaches to the next. That holds only in a
  // section that has nothing else.
  void attach_exception_tables() {
    auto& tables = exception_tables_;
    std::stable_sort(tables.begin(), tables.end(),
                     [](const Pointer& a, const Pointer& b) { return a.at < b.at; });
    for (std::size_t i = 0; i < tables.size(); ++i) {
      const ElfSection* section = space_.section_at(tables[i].at);
      if (section == nullptr || image_.sections[section->in_image].content != Content::Unwind) {
        continue;
      }
      Address end = section->address + section->size;
      if (i + 1 < tables.size()) end = std::min(end, tables[i + 1].at);
      attach(*section, {tables[i].at - section->address, end - tables[i].at}, tables[i].target);
    }
  }

 private:
  void read_frame(const ElfSection& section, FileRange entry, ByteReader& reader, const Cie& cie) {
    const Address function = elf_.code_address(read_pointer(section, reader, cie.code_encoding));
    const std::uint64_t size = read_encoded(reader, cie.code_encoding);
    // Linkers leave the entries of discarded functions pointing at nothing.
    if (!space_.is_code(function)) return;
    attach(section, entry, function);
    cover(function, size);
    if (cie.exception_table_encoding == kOmitted) return;
    reader.uleb();
    const Address table = read_pointer(section, reader, cie.exception_table_encoding);
    if (table != 0) exception_tables_.push_back({table, function});
  }

  Address read_pointer(const ElfSection& section, ByteReader& reader, std::uint8_t encoding) const {
    const Address at = section.address + reader.position();
    const std::uint64_t value = read_encoded(reader, encoding);
    if (elf_.is_object()) return relocated_target(at);
    if (value == 0) return 0;
    return elf_.encoding.wrap((encoding & kBaseBits) == kFromHere ? at + value : value);
  }

  Address prel31(Address at, std::uint32_t word) const {
    return elf_.is_object() ? relocated_target(at) : elf_.encoding.wrap(at + sign_extend(word, 31));
  }

  Address relocated_target(Address at) const {
    const auto found = std::lower_bound(
        relocated_.begin(), relocated_.end(), at,
        [](const Pointer& pointer, Address wanted) { return pointer.at < wanted; });
    return found != relocated_.end() && found->at == at ? found->target : 0;
  }

  void attach(const ElfSection& section, FileRange entry, Address function) {
    if (entry.size == 0 || entry.size > UINT32_MAX || !space_.is_code(function)) return;
    image_.attachments.push_back({section.address + entry.offset, function,
                                  static_cast<std::uint32_t>(entry.size), section.in_image});
  }

  void cover(Address function, std::uint64_t size) {
    const ElfSection* code = space_.section_at(function);
    if (code == nullptr || !code->executable() || size == 0) return;
    image_.unwound_ranges.push_back(
        {function, std::min(size, code->address + code->size - function)});
  }

  const ElfFile& elf_;
  const AddressSpace& space_;
  std::span<const Pointer> relocated_;
  Image& image_;
  // From each exception table to its function.
  std::vector<Pointer> exception_tables_;
};

}  // namespace

void add_unwind_tables(const ElfFile& elf, const AddressSpace& space,
                       std::span<const Pointer> relocated, Image& image) {
  UnwindReader reader(elf, space, relocated, image);
  bool warned = false;
  for (const ElfSection& section : elf.sections) {
    if (!section.allocated() || section.bytes.empty()) continue;
    try {
      if (section.name == ".eh_frame") reader.read_frames(section);
      if (section.name == ".eh_frame_hdr") reader.read_frame_index(section);
      if (elf.machine == EM_ARM && section.type == SHT_ARM_EXIDX) reader.read_arm_index(section);
    } catch (const Damage& damage) {
      if (std::exchange(warned, true)) continue;
      image.provenance.warnings.push_back(
          {fmt::format("{}: {} is damaged ({}), so some of it is given to no function.", elf.name,
                       printable(section.name), damage.what()),
           WarningKind::UnwindDamaged});
    }
  }
  reader.attach_exception_tables();
}

}  // namespace sizediff

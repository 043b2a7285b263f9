#include "read/unwind/unwind_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/prose.h"

namespace sizediff {

// What a common information entry says about the frame descriptions that use it.
struct UnwindTables::Cie {
  std::uint8_t code_encoding = 0;
  std::uint8_t exception_table_encoding = 0xff;
  // The routine, or a variable that points to it; 0 for none.
  Address personality = 0;
};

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

// `read_pointer` takes an encoding.
UnwindTables::Cie read_cie(ByteReader& reader, const auto& read_pointer) {
  UnwindTables::Cie cie;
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
    if (letter == 'P') cie.personality = read_pointer(reader.u8());
  }
  return cie;
}

}  // namespace

void UnwindTables::note_damage(std::string_view file, const Section& section,
                               const Damage& damage) {
  if (std::exchange(has_warned_, true)) return;
  image_.provenance.warnings.push_back(
      {fmt::format("{}: {} is damaged ({}), so some of it is given to no function.", file,
                   printable(section.name), damage.what()),
       WarningKind::UnwindDamaged});
}

void UnwindTables::finish() {
  attach_exception_tables();
  read_caught_types();
}

void UnwindTables::read_frames(const Section& section) {
  std::map<std::uint64_t, Cie> cies;
  for (ByteReader entries(section.bytes, form_.encoding); entries.remaining() >= 4;) {
    const std::uint64_t start = entries.position();
    std::uint64_t length = entries.u32();
    if (length == 0) continue;
    if (length == 0xffffffff) length = entries.u64();
    const std::uint64_t body = entries.position();
    entries.take(length);
    ByteReader entry(section.bytes.first(entries.position()), form_.encoding);
    const std::uint32_t distance_to_cie = entry.seek(body).u32();
    if (distance_to_cie == 0) {
      cies[start] = read_cie(
          entry, [&](std::uint8_t encoding) { return read_pointer(section, entry, encoding); });
      continue;
    }
    // Where Apple's `ld -r` leaves the distance to a relocation, the entry follows its own.
    const bool is_relocated =
        form_.holds_distances && relocated_target(section.address + body) != 0;
    const auto cie =
        is_relocated && !cies.empty() ? std::prev(cies.end()) : cies.find(body - distance_to_cie);
    if (cie == cies.end()) throw Damage("a frame description has no common entry");
    read_frame(section, {start, entries.position() - start}, entry, cie->second);
  }
}

void UnwindTables::read_frame_index(const Section& section) {
  ByteReader reader(section.bytes, form_.encoding);
  const Bytes header = reader.take(4);
  if (header[0] != 1 || header[2] == kOmitted || header[3] != kSigned32FromSection) return;
  read_encoded(reader, header[1]);
  for (std::uint64_t count = read_encoded(reader, header[2]); count > 0; --count) {
    const AddressRange entry{reader.position(), 8};
    const Address function = section.address + sign_extend(reader.u32(), 32);
    reader.u32();
    attach(section, entry, code_address(form_.encoding.wrap(function)));
  }
}

// The tables may belong to any language, so one that cannot be read is no fault of the file.
void UnwindTables::read_caught_types() {
  std::sort(handlers_.begin(), handlers_.end(),
            [](const Pointer& a, const Pointer& b) { return a.at < b.at; });
  for (std::size_t i = 0; i < handlers_.size() && !form_.is_object; ++i) {
    const Section* section = space_.at(handlers_[i].at);
    if (section == nullptr) continue;
    const Address next = i + 1 < handlers_.size() ? handlers_[i + 1].at : ~Address{0};
    const std::size_t end = std::min<Address>(section->bytes.size(), next - section->address);
    ByteReader reader(section->bytes.first(end), form_.encoding);
    try {
      read_types(*section, reader.seek(handlers_[i].at - section->address), handlers_[i].target);
    } catch (const Damage&) {
      continue;
    }
  }
}

// Exception tables do not state their size, so each reaches to the next. That holds only in a
// section that has nothing else.
void UnwindTables::attach_exception_tables() {
  auto& tables = exception_tables_;
  std::stable_sort(tables.begin(), tables.end(),
                   [](const Pointer& a, const Pointer& b) { return a.at < b.at; });
  for (std::size_t i = 0; i < tables.size(); ++i) {
    const Section* section = space_.at(tables[i].at);
    if (section == nullptr || section->content != Content::Unwind) {
      continue;
    }
    Address end = section->address + section->size;
    if (i + 1 < tables.size()) end = std::min(end, tables[i + 1].at);
    attach(*section, {tables[i].at - section->address, end - tables[i].at}, tables[i].target);
  }
}

void UnwindTables::refer(UnwindReference reference, std::uint64_t size) {
  reference.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
  if (reference.target != 0 || reference.name != Text::Empty) {
    image_.unwind_references.push_back(reference);
  }
}

// A table of handlers has a header, call sites, actions and types. Only the actions tell how many
// types there are; they are numbered backwards from an end that the header gives.
void UnwindTables::read_types(const Section& section, ByteReader& reader, Address function) {
  if (const std::uint8_t start = reader.u8(); start != kOmitted) read_encoded(reader, start);
  std::uint8_t encoding = reader.u8();
  if (encoding == kOmitted) return;
  // Arm's R_ARM_TARGET2 decides, whatever the header says.
  if (form_.arm) encoding = kFromHere;
  const std::uint64_t distance = reader.uleb();
  if (distance > reader.remaining()) return;
  const std::uint64_t end = reader.position() + distance;
  const unsigned format = encoding & 0x7;
  const std::uint64_t width = format == 0 ? form_.encoding.word_size : format == 4 ? 8 : 4;
  reader.u8();
  reader.take(reader.uleb());
  std::uint64_t count = 0;
  while (reader.position() + 2 + count * width <= end) {
    const std::uint64_t type = reader.sleb();
    reader.sleb();
    if (type <= distance / width) count = std::max(count, type);
  }
  for (; count > 0; --count) {
    refer({function, read_pointer(section, reader.seek(end - count * width), encoding)}, 1);
  }
}

void UnwindTables::read_frame(const Section& section, AddressRange entry, ByteReader& reader,
                              const Cie& cie) {
  const Address function = code_address(read_pointer(section, reader, cie.code_encoding));
  const std::uint64_t size = read_encoded(reader, cie.code_encoding);
  // Linkers leave the entries of discarded functions pointing at nothing.
  if (!space_.is_code(function)) return;
  attach(section, entry, function);
  cover(function, size);
  refer({function, code_address(cie.personality)}, 1);
  if (cie.exception_table_encoding == kOmitted) return;
  reader.uleb();
  const Address table = read_pointer(section, reader, cie.exception_table_encoding);
  if (table == 0) return;
  add_exception_table(table, function);
  add_handlers(table, function);
}

Address UnwindTables::read_pointer(const Section& section, ByteReader& reader,
                                   std::uint8_t encoding) const {
  const Address at = section.address + reader.position();
  const std::uint64_t value = read_encoded(reader, encoding);
  if (form_.is_object) {
    const Address target = relocated_target(at);
    if (target != 0 || !form_.holds_distances) return target;
  }
  if (value == 0) return 0;
  return form_.encoding.wrap((encoding & kBaseBits) == kFromHere ? at + value : value);
}

Address UnwindTables::relocated_target(Address at) const {
  const auto found =
      std::lower_bound(form_.relocated.begin(), form_.relocated.end(), at,
                       [](const Pointer& pointer, Address wanted) { return pointer.at < wanted; });
  return found != form_.relocated.end() && found->at == at ? found->target : 0;
}

void UnwindTables::attach(const Section& section, AddressRange entry, Address function) {
  if (entry.size == 0 || entry.size > UINT32_MAX || !space_.is_code(function)) return;
  const auto index = static_cast<Index>(&section - image_.sections.data());
  image_.attachments.push_back(
      {section.address + entry.address, function, static_cast<std::uint32_t>(entry.size), index});
}

void UnwindTables::cover(Address function, std::uint64_t size) {
  const Section* code = space_.at(function);
  if (code == nullptr || code->content != Content::Code || size == 0) return;
  image_.unwound_ranges.push_back(
      {function, std::min(size, code->address + code->size - function)});
}

}  // namespace sizediff

// LIEF gives the functions of __unwind_info, but not where their entries lie nor their exception
// tables. The layout is that of <mach-o/compact_unwind_encoding.h>.
#include <algorithm>
#include <bit>

#include "read/macho/parts.h"
#include "read/unwind/unwind_tables.h"

namespace sizediff {
namespace {

// An index of pages, each with an entry for every function that is unwound otherwise than the one
// before it.
class CompactReader {
 public:
  CompactReader(const Section& section, Address base, UnwindTables& tables)
      : section_(section), base_(base), tables_(tables), allowance_(section.size / 4) {}

  void read() {
    ByteReader header = from(4);
    common_ = header.u32();
    common_count_ = header.u32();
    personalities_ = header.u32();
    header.u32();
    ByteReader index = from(header.u32());
    std::uint64_t first_table = 0;
    std::uint64_t last_table = 0;
    // The last entry has no page, and ends the list of exception tables.
    for (std::uint32_t count = header.u32(); count > 0; --count) {
      const Address first_function = base_ + index.u32();
      const std::uint32_t page = index.u32();
      last_table = index.u32();
      if (first_table == 0) first_table = last_table;
      if (page != 0) read_page(page, first_function);
    }
    for (ByteReader list = from(first_table); list.position() < last_table;) {
      const AddressRange entry = {list.position(), 8};
      const Address function = base_ + list.u32();
      const Address table = base_ + list.u32();
      tables_.attach(section_, entry, function);
      tables_.add_exception_table(table, function);
      tables_.add_handlers(table, function);
    }
  }

 private:
  ByteReader from(std::uint64_t offset) const {
    return ByteReader(section_.bytes, {}).seek(offset);
  }

  void read_page(std::uint64_t page, Address first_function) {
    constexpr std::uint32_t kCompressed = 3;
    ByteReader header = from(page);
    const bool compressed = header.u32() == kCompressed;
    ByteReader entries = from(page + header.u16());
    const std::uint16_t count = header.u16();
    const std::uint64_t own_encodings = compressed ? page + header.u16() : 0;
    if (count > allowance_) throw Damage("its pages overlap");
    allowance_ -= count;
    for (std::uint16_t i = 0; i < count; ++i) {
      const AddressRange entry = {entries.position(), compressed ? 4U : 8U};
      const std::uint32_t word = entries.u32();
      const Address function = compressed ? first_function + (word & 0xffffff) : base_ + word;
      const std::uint64_t number = word >> 24;
      const std::uint32_t encoding = !compressed ? entries.u32()
                                     : number < common_count_
                                         ? from(common_ + 4 * number).u32()
                                         : from(own_encodings + 4 * (number - common_count_)).u32();
      tables_.attach(section_, entry, function);
      if (const std::uint32_t personality = encoding >> 28 & 3; personality != 0) {
        tables_.refer({function, base_ + from(personalities_ + 4 * (personality - 1)).u32()}, 1);
      }
    }
  }

  const Section& section_;
  Address base_;
  UnwindTables& tables_;
  std::uint64_t allowance_;
  std::uint64_t common_ = 0;
  std::uint64_t common_count_ = 0;
  std::uint64_t personalities_ = 0;
};

}  // namespace

std::vector<Pointer> add_unwind_tables(const MachOFile& file, const MappedSections& space,
                                       Index first_section, std::span<const Pointer> relocated,
                                       std::span<const Pointer> listed, Image& image) {
  UnwindTables tables(image, space, {file.encoding, false, file.is_object(), relocated, true});
  for (const Pointer& table : listed) tables.add_exception_table(table.at, table.target);
  for (const Section& section : std::span(image.sections).subspan(first_section)) {
    if (section.bytes.empty()) continue;
    try {
      if (section.name == "__eh_frame") tables.read_frames(section);
      if (section.name == "__unwind_info")
        CompactReader(section, file.tables.header.base, tables).read();
    } catch (const Damage& damage) {
      tables.note_damage(file.name, section, damage);
    }
  }
  tables.finish();
  return {tables.exception_tables().begin(), tables.exception_tables().end()};
}

void add_function_starts(const MachOFile& file, const MappedSections& space, LinkTables& tables,
                         Image& image) {
  const Address base = file.tables.header.base + file.shift;
  // The lowest bit marks Thumb code.
  const Address mask = file.processor == Processor::Arm ? ~Address{1} : ~Address{0};
  const std::vector<std::uint64_t>& starts = file.tables.function_starts;
  if (!starts.empty() && !file.is_object()) image.unwound_ranges.clear();
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Address start = (base + starts[i]) & mask;
    const Section* code = space.at(start);
    if (code == nullptr || code->content != Content::Code) continue;
    std::uint64_t size = code->address + code->size - start;
    if (i + 1 < starts.size()) size = std::min(size, ((base + starts[i + 1]) & mask) - start);
    image.unwound_ranges.push_back({start, size});
    // Each is the distance from the one before, at seven bits to the byte, and so is that one's
    // size.
    tables[lief::LinkTable::FunctionStarts].give((std::bit_width(size) + 6) / 7, start);
  }
  for (const lief::Range& data : file.tables.data_in_code) {
    if (!space.is_code(base + data.start)) continue;
    image.mode_changes.push_back({base + data.start, CodeMode::Data});
    image.mode_changes.push_back({base + data.start + data.size, CodeMode::Native});
    tables[lief::LinkTable::DataInCode].give(8, base + data.start);
  }
}

}  // namespace sizediff

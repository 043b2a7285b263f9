// The only file that sees LIEF, and so the one that knows how its versions differ.
#include "read/elf/lief_headers.h"

#include <LIEF/version.h>

#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/Section.hpp>
#include <LIEF/ELF/Segment.hpp>
#include <LIEF/logging.hpp>
#include <algorithm>
#include <memory>
#include <mutex>

namespace sizediff {
namespace {

// LIEF 0.9 stops at 10,000 sections, and both versions take time by the square of their number.
constexpr std::uint64_t kSectionsAtOnce = 256;

struct Field {
  std::size_t offset;
  std::size_t size;
};

// The fields that LIEF must not act on, for a word of `word` bytes.
struct Fields {
  explicit Fields(std::size_t word)
      : segment_table{24 + word, word},
        section_table{24 + 2 * word, word},
        header_size{28 + 3 * word, 2},
        segment_count{32 + 3 * word, 2},
        section_count{36 + 3 * word, 2},
        section_names{38 + 3 * word, 2},
        section_size{8 + 3 * word, word},
        segment_file_size{4 * word, word} {}

  // LIEF 0.17 guesses the byte order from the machine, and the word size from the header's size.
  Field machine{18, 2};
  Field segment_table, section_table, header_size, segment_count, section_count, section_names;
  Field section_name{0, 4};
  Field section_type{4, 4};
  Field section_size;
  Field segment_type{0, 4};
  Field segment_file_size;
};

std::unique_ptr<LIEF::ELF::Binary> parse_with_lief(const std::vector<std::uint8_t>& bytes) {
  // Its logger is shared, and in 0.9 not safe for threads.
  static std::mutex mutex;
  static std::once_flag silenced;
  const std::lock_guard lock(mutex);
#ifdef LIEF_VERSION_MINOR
  std::call_once(silenced, [] { LIEF::logging::disable(); });
#else
  std::call_once(silenced, [] { LIEF::Logger::disable(); });
#endif
  std::unique_ptr<LIEF::ELF::Binary> binary = LIEF::ELF::Parser::parse(bytes);
  if (!binary) throw Damage("its headers cannot be decoded");
  return binary;
}

// A file's ELF header, without tables, and then some entries of one of them.
class Excerpt {
 public:
  Excerpt(const ElfFile& elf, FileRange entries)
      : encoding_(elf.encoding), fields_(elf.encoding.word_size) {
    for (const FileRange part : {FileRange{0, elf.header_size()}, entries}) {
      const Bytes bytes = ByteReader(elf.bytes, encoding_).seek(part.offset).take(part.size);
      bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    }
    // LIEF 0.17 reads a 64-bit header first, whatever the class.
    bytes_.resize(std::max<std::size_t>(bytes_.size(), 64));
    header_.machine = exchange(0, fields_.machine, 0);
    header_.segment_table = exchange(0, fields_.segment_table, 0);
    header_.section_table = exchange(0, fields_.section_table, 0);
    header_.section_names = exchange(0, fields_.section_names, 0xffff);
    exchange(0, fields_.header_size, elf.header_size());
  }

  const Fields& fields() const { return fields_; }
  // The fields that were taken out of the header.
  const ElfHeader& header() const { return header_; }

  // Writes a field of the entry at `entry`, and returns what it held.
  std::uint64_t exchange(std::size_t entry, Field field, std::uint64_t value) {
    std::uint64_t old = 0;
    for (std::size_t i = 0; i < field.size; ++i) {
      const std::size_t shift = 8 * (encoding_.big_endian ? field.size - 1 - i : i);
      std::uint8_t& byte = bytes_.at(entry + field.offset + i);
      old |= std::uint64_t{byte} << shift;
      byte = static_cast<std::uint8_t>(value >> shift);
    }
    return old;
  }

  std::unique_ptr<LIEF::ELF::Binary> parse() const { return parse_with_lief(bytes_); }

 private:
  Encoding encoding_;
  Fields fields_;
  ElfHeader header_;
  std::vector<std::uint8_t> bytes_;
};

void append_sections(const ElfFile& elf, FileRange entries, std::vector<ElfSection>& sections) {
  Excerpt excerpt(elf, entries);
  const Fields& fields = excerpt.fields();
  const std::size_t count = entries.size / elf.section_header_size();
  excerpt.exchange(0, fields.section_table, elf.header_size());
  excerpt.exchange(0, fields.section_count, count);
  std::size_t next = sections.size();
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t entry = elf.header_size() + i * elf.section_header_size();
    ElfSection& section = sections.emplace_back();
    excerpt.exchange(entry, fields.section_name, 0);
    section.type = excerpt.exchange(entry, fields.section_type, 0);
    section.size = excerpt.exchange(entry, fields.section_size, 0);
  }
  const auto binary = excerpt.parse();
  if (binary->sections().size() != count) throw Damage("its section headers cannot be decoded");
  for (const LIEF::ELF::Section& decoded : binary->sections()) {
    ElfSection& section = sections[next++];
    section.flags = decoded.flags();
    section.address = decoded.virtual_address();
    section.offset = decoded.file_offset();
    section.link = decoded.link();
    section.info = decoded.information();
    section.alignment = decoded.alignment();
  }
}

}  // namespace

ElfHeader decode_header(const ElfFile& elf) {
  const Excerpt excerpt(elf, {});
  const auto binary = excerpt.parse();
  const LIEF::ELF::Header& decoded = binary->header();
  ElfHeader header = excerpt.header();
  header.type = static_cast<std::uint16_t>(decoded.file_type());
  header.entry = decoded.entrypoint();
  header.segment_header_size = decoded.program_header_size();
  header.section_header_size = decoded.section_header_size();
  header.segment_count = decoded.numberof_segments();
  header.section_count = decoded.numberof_sections();
  return header;
}

std::vector<ElfSegment> decode_segments(const ElfFile& elf, FileRange table) {
  std::vector<ElfSegment> segments(table.size / elf.segment_header_size());
  if (segments.empty()) return segments;
  Excerpt excerpt(elf, table);
  const Fields& fields = excerpt.fields();
  excerpt.exchange(0, fields.segment_table, elf.header_size());
  excerpt.exchange(0, fields.segment_count, segments.size());
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const std::size_t entry = elf.header_size() + i * elf.segment_header_size();
    segments[i].type = excerpt.exchange(entry, fields.segment_type, 0);
    segments[i].file_size = excerpt.exchange(entry, fields.segment_file_size, 0);
  }
  const auto binary = excerpt.parse();
  if (binary->segments().size() != segments.size()) {
    throw Damage("its program headers cannot be decoded");
  }
  std::size_t next = 0;
  for (const LIEF::ELF::Segment& decoded : binary->segments()) {
    ElfSegment& segment = segments[next++];
    segment.flags = static_cast<std::uint32_t>(decoded.flags());
    segment.offset = decoded.file_offset();
    segment.address = decoded.virtual_address();
    segment.load_address = decoded.physical_address();
    segment.memory_size = decoded.virtual_size();
    segment.alignment = decoded.alignment();
  }
  return segments;
}

std::vector<ElfSection> decode_sections(const ElfFile& elf, FileRange table) {
  std::vector<ElfSection> sections;
  sections.reserve(table.size / elf.section_header_size());
  const std::uint64_t step = kSectionsAtOnce * elf.section_header_size();
  for (std::uint64_t done = 0; done < table.size; done += step) {
    append_sections(elf, {table.offset + done, std::min(step, table.size - done)}, sections);
  }
  return sections;
}

}  // namespace sizediff

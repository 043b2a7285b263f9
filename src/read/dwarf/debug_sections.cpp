#include "read/dwarf/debug_sections.h"

#include <fmt/format.h>

#include <array>

#include "read/decompress.h"
#include "read/input_limits.h"

namespace sizediff {
namespace {

// What entries, their names and their address ranges need.
constexpr std::array<std::string_view, 9> kNeeded = {
    "info", "abbrev", "str", "line_str", "str_offsets", "addr", "ranges", "rnglists", "line"};

constexpr std::uint32_t kZstd = 2;

template <typename Pointer>
Pointer* checked(Pointer* pointer) {
  if (pointer == nullptr) throw Damage(elf_errmsg(-1));
  return pointer;
}

// An ELF file with the null section, an empty section for each entry, and their names.
template <typename FileHeader, typename SectionHeader>
std::string outline_of(const DebugSections& sections) {
  constexpr bool kWide = sizeof(FileHeader) == sizeof(Elf64_Ehdr);
  const std::uint8_t order = sections.encoding().big_endian ? ELFDATA2MSB : ELFDATA2LSB;
  std::string file;
  const auto append = [&](auto header, Elf_Type type) {
    Elf_Data data{
        .d_buf = &header, .d_type = type, .d_version = EV_CURRENT, .d_size = sizeof header};
    checked((kWide ? elf64_xlatetof : elf32_xlatetof)(&data, &data, order));
    file.append(reinterpret_cast<const char*>(&header), sizeof header);
  };
  FileHeader header{{ELFMAG0, 'E', 'L', 'F', kWide ? ELFCLASS64 : ELFCLASS32, order, EV_CURRENT}};
  header.e_shoff = sizeof header;
  header.e_shentsize = sizeof(SectionHeader);
  header.e_shnum = sections.entries().size() + 2;
  header.e_shstrndx = header.e_shnum - 1;
  append(header, ELF_T_EHDR);
  append(SectionHeader{}, ELF_T_SHDR);
  std::string names(1, '\0');
  for (const DebugSections::Entry& entry : sections.entries()) {
    append(SectionHeader{static_cast<std::uint32_t>(names.size()), SHT_PROGBITS}, ELF_T_SHDR);
    names.append(entry.name).push_back('\0');
  }
  SectionHeader names_header{0, SHT_STRTAB};
  names_header.sh_offset = file.size() + sizeof names_header;
  names_header.sh_size = names.size();
  append(names_header, ELF_T_SHDR);
  return file + names;
}

}  // namespace

bool is_compressed(const ElfSection& section) {
  return section.name.starts_with(".z") || (section.flags & SHF_COMPRESSED) != 0;
}

DebugSections::DebugSections(const ElfFile& elf, bool with_lines) : encoding_(elf.encoding) {
  for (const std::string_view part : kNeeded) {
    if (part == "line" && !with_lines) continue;
    std::string name = fmt::format(".debug_{}", part);
    const ElfSection* section = elf.section_named(name);
    if (section == nullptr) section = elf.section_named(fmt::format(".zdebug_{}", part));
    if (section == nullptr || section->bytes.empty()) continue;
    entries_.push_back({std::move(name), unpack(*section)});
  }
}

Bytes DebugSections::named(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return entry.bytes;
  }
  return {};
}

std::uint64_t DebugSections::size() const {
  std::uint64_t size = 0;
  for (const Entry& entry : entries_) size += entry.bytes.size();
  return size;
}

Bytes DebugSections::unpack(const ElfSection& section) {
  // GNU's older form has "ZLIB" and a big-endian size where the standard one has its header.
  const bool old_form = section.name.starts_with(".z");
  if (!is_compressed(section)) return section.bytes;
  ByteReader reader(section.bytes, old_form ? Encoding{.big_endian = true} : encoding_);
  const bool zstd = reader.u32() == kZstd;
  const std::uint64_t size = old_form ? reader.u64() : reader.seek(encoding_.word_size).word();
  if (!old_form) reader.word();
  if (!fits(unpacked_size_, size, kLargestDecompressed)) {
    throw Damage(fmt::format("it unpacks to over the limit of {} GiB", kLargestDecompressed >> 30));
  }
  unpacked_size_ += size;
  return as_bytes(unpacked_.emplace_back(decompress(zstd ? Compression::Zstd : Compression::Zlib,
                                                    reader.take(reader.remaining()), size)));
}

DwarfSession::DwarfSession(const DebugSections& sections) {
  static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
  if (!ready) throw Damage(elf_errmsg(-1));
  outline_ = sections.encoding().word_size == 8 ? outline_of<Elf64_Ehdr, Elf64_Shdr>(sections)
                                                : outline_of<Elf32_Ehdr, Elf32_Shdr>(sections);
  elf_.reset(checked(elf_memory(outline_.data(), outline_.size())));
  // The sections' descriptors are pointed at the real bytes, which saves copying them. Older
  // versions of libdw ask for the converted data, newer ones for the raw.
  Elf_Scn* section = nullptr;
  for (const DebugSections::Entry& entry : sections.entries()) {
    section = checked(elf_nextscn(elf_.get(), section));
    for (Elf_Data* data : {elf_rawdata(section, nullptr), elf_getdata(section, nullptr)}) {
      checked(data)->d_buf = const_cast<std::uint8_t*>(entry.bytes.data());
      data->d_size = entry.bytes.size();
    }
  }
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  if (!dwarf_) throw Damage(dwarf_errmsg(-1));
}

}  // namespace sizediff

#include "read/elf/build_notes.h"

#include <elf.h>

#include <algorithm>

#include "read/elf/dynamic_table.h"

namespace sizediff {
namespace {

// Each is compared with those before it, and further ones would tell nothing new.
constexpr std::size_t kMostNotes = 256;

std::vector<std::string_view> strings_of(const ElfFile& elf, std::string_view section_name) {
  std::vector<std::string_view> strings;
  const ElfSection* section = elf.section_named(section_name);
  std::string_view rest = section ? as_text(section->bytes) : std::string_view();
  while (!rest.empty() && strings.size() < kMostNotes) {
    const std::string_view text = rest.substr(0, rest.find('\0'));
    if (!text.empty()) strings.push_back(text);
    rest.remove_prefix(std::min(rest.size(), text.size() + 1));
  }
  return strings;
}

std::vector<DynamicEntry> dynamic_entries(const ElfFile& elf) {
  const ElfSection* section = elf.section_of_type(SHT_DYNAMIC);
  return read_dynamic_table(section ? section->bytes : Bytes(), elf.encoding);
}

void add_command(std::string_view command, std::vector<Compilation>& compilations) {
  const auto is_it = [&](const Compilation& known) { return known.command == command; };
  if (compilations.size() < kMostNotes &&
      std::none_of(compilations.begin(), compilations.end(), is_it)) {
    compilations.push_back({"", std::string(command)});
  }
}

// GCC before 11 records each option as a string of its own.
void add_commands(const std::vector<std::string_view>& strings, Provenance& provenance) {
  std::string options;
  for (const std::string_view text : strings) {
    if (text.starts_with('-')) {
      options.append(options.empty() ? "" : " ").append(text);
    } else if (text.find(' ') != std::string_view::npos) {
      add_command(text, provenance.compilations);
    }
  }
  if (!options.empty()) add_command(options, provenance.compilations);
}

}  // namespace

void add_build_notes(const ElfFile& elf, Provenance& provenance) {
  std::vector<std::string>& toolchains = provenance.toolchains;
  for (const std::string_view text : strings_of(elf, ".comment")) {
    if (text.starts_with("Linker: ") && text.find("LLD") != text.npos)
      provenance.linker = Linker::Lld;
    if (text.starts_with("mold ")) provenance.linker = Linker::Mold;
    if (toolchains.size() < kMostNotes &&
        std::find(toolchains.begin(), toolchains.end(), text) == toolchains.end()) {
      toolchains.emplace_back(text);
    }
  }
  if (elf.section_named(".note.gnu.gold-version") != nullptr) provenance.linker = Linker::Gold;
  add_commands(strings_of(elf, ".GCC.command.line"), provenance);
}

// lld and mold follow no reference from a section that is not loaded.
std::vector<Address> probes_of(const ElfFile& elf, const Provenance& provenance) {
  const ElfSection* notes = elf.section_named(".note.stapsdt");
  if (notes == nullptr || provenance.linker == Linker::Lld || provenance.linker == Linker::Mold) {
    return {};
  }
  std::vector<Address> probes;
  for (ByteReader reader = elf.reader(*notes); reader.remaining() >= 12;) {
    const std::uint64_t name = align_up(reader.u32(), 4);
    const std::uint64_t description = align_up(reader.u32(), 4);
    reader.u32();
    if (name + description > reader.remaining() || description < elf.encoding.word_size) break;
    reader.take(name);
    probes.push_back(elf.code_address(ByteReader(reader.take(description), elf.encoding).word()));
  }
  return probes;
}

void add_linkage(const ElfFile& elf, Provenance& provenance) {
  // Padding to a page comes between two segments that both have bytes in the file.
  std::size_t stored_segments = 0;
  for (const ElfSegment& segment : elf.segments) {
    if (segment.type != PT_LOAD || segment.file_size == 0) continue;
    if (++stored_segments > 1 && segment.alignment <= UINT32_MAX) {
      provenance.page_size = std::max(provenance.page_size, segment.alignment);
    }
  }
  const ElfSection* dynamic = elf.section_of_type(SHT_DYNAMIC);
  if (dynamic == nullptr) return;
  StringTable names(elf, elf.section(dynamic->link));
  for (const DynamicEntry& entry : dynamic_entries(elf)) {
    if (entry.tag == DT_NEEDED) provenance.needed_libraries.emplace_back(names.at(entry.value));
  }
}

BuildKind kind_of(const ElfFile& elf) {
  if (elf.is_object()) return BuildKind::Object;
  const std::vector<DynamicEntry> entries = dynamic_entries(elf);
  const bool program = elf.type == ET_EXEC || (value_of(entries, DT_FLAGS_1) & DF_1_PIE) != 0 ||
                       (elf.segment_of_type(PT_INTERP) && value_of(entries, DT_SONAME) == 0);
  return program ? BuildKind::Program : BuildKind::SharedLibrary;
}

}  // namespace sizediff

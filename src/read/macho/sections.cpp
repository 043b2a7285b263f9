#include <algorithm>

#include "read/input_limits.h"
#include "read/macho/parts.h"

namespace sizediff {
namespace {

// From <mach-o/loader.h>: the low byte of a section's flags, and two of the bits above it.
enum SectionType : std::uint8_t {
  kZeroFill = 0x1,
  kStrings = 0x2,
  kPointerSlots = 0x6,
  kLazySlots = 0x7,
  kStubs = 0x8,
  kInitializers = 0x9,
  kTerminators = 0xa,
  kLargeZeroFill = 0xc,
  kLazyLibrarySlots = 0x10,
  kThreadZeroFill = 0x12,
  kThreadSlots = 0x14,
  kThreadInitializers = 0x15,
  kInitializerOffsets = 0x16,
};
constexpr std::uint32_t kInstructions = 0x80000400;
constexpr std::uint32_t kDebug = 0x02000000;
constexpr std::uint32_t kWriting = 2;

std::uint8_t type_of(const lief::MachOSection& section) { return section.flags & 0xff; }

bool is_zero_filled(const lief::MachOSection& section) {
  const std::uint8_t type = type_of(section);
  return type == kZeroFill || type == kLargeZeroFill || type == kThreadZeroFill;
}

Purpose purpose_of(const MachOFile& file, const lief::MachOSection& section) {
  const std::string_view segment = file.tables[section.segment];
  const std::string_view name = file.tables[section.name];
  switch (type_of(section)) {
    case kPointerSlots:
    case kLazySlots:
    case kLazyLibrarySlots:
    case kThreadSlots:
      return Purpose::OffsetTable;
    case kStubs:
      return Purpose::Stubs;
    case kInitializers:
    case kTerminators:
    case kThreadInitializers:
    case kInitializerOffsets:
      return Purpose::Initializers;
    default:
      return name == "__const" && segment != "__TEXT" ? Purpose::RelocatedConstants
                                                      : purpose_by_name(name);
  }
}

Content content_of(const lief::MachOSection& section, std::string_view name, Purpose purpose) {
  if (is_zero_filled(section)) return Content::Zero;
  if (purpose == Purpose::UnwindEntries || purpose == Purpose::ExceptionTables) {
    return Content::Unwind;
  }
  // Its entries only hand the loader the number of a lazy binding.
  if (name == "__stub_helper") return Content::Relocation;
  if ((section.flags & kInstructions) != 0) return Content::Code;
  return type_of(section) == kStrings ? Content::String : Content::Data;
}

void add_loaded(const MachOFile& file, const lief::MachOSection& section, Bytes bytes,
                MeasureSet on_disk, Image& image) {
  const std::string_view segment = file.tables[section.segment];
  const std::string_view name = file.tables[section.name];
  // An object has one segment for all, and names the real ones.
  const bool writable =
      file.is_object() ? !segment.starts_with("__TEXT") : (section.protection & kWriting) != 0;
  const bool stored = !is_zero_filled(section);
  const Purpose purpose = purpose_of(file, section);
  const lief::Range hidden = file.tables.header.encrypted;
  const bool encrypted =
      section.offset < hidden.start + hidden.size && hidden.start < section.offset + section.size;
  image.sections.push_back({.name = std::string(name),
                            .address = section.address + file.shift,
                            .size = section.size,
                            .bytes = encrypted ? Bytes() : bytes,
                            .content = content_of(section, name, purpose),
                            .measures = (stored ? on_disk.with(Measure::Load) : MeasureSet{})
                                            .with(Measure::Ram, writable || !stored),
                            .mapped = true,
                            .writable = writable,
                            .purpose = purpose,
                            .load_address = section.address + file.shift});
}

struct TableForm {
  std::string_view name;
  Content content = Content::Metadata;
  Purpose purpose = Purpose::Custom;
};

// In the order of lief::LinkTable.
constexpr auto kTableForms = std::to_array<TableForm>({
    {"[rebases]", Content::Relocation},
    {"[bindings]", Content::Relocation},
    {"[weak bindings]", Content::Relocation},
    {"[lazy bindings]", Content::Relocation},
    {"[chained fixups]", Content::Relocation},
    {"[export trie]", Content::Metadata, Purpose::DynamicNames},
    {"[function starts]"},
    {"[data in code]"},
    {"[indirect symbols]"},
    {"[relocations]", Content::Relocation},
    {"[code signature]"},
    {"[linker hints]"},
});
static_assert(kTableForms.size() == std::tuple_size_v<decltype(LinkTables::of_kind)>);

void add_link_tables(const MachOFile& file, MeasureSet on_disk, FileCover& cover,
                     LinkTables& tables, Image& image) {
  std::array<std::uint64_t, kTableForms.size()> sizes{};
  for (const lief::MachOTable& table : file.tables.tables) {
    const auto kind = std::min(static_cast<std::size_t>(table.kind), sizes.size() - 1);
    sizes[kind] += cover.claim(kTableForms[kind].name, table.range.start, table.range.size).size();
  }
  for (std::size_t kind = 0; kind < sizes.size(); ++kind) {
    const TableForm& form = kTableForms[kind];
    tables.of_kind[kind] =
        Table(image, form.name, sizes[kind], on_disk, form.purpose, form.content);
  }
}

}  // namespace

bool is_loaded(const MachOFile& file, const lief::MachOSection& section) {
  const std::string_view segment = file.tables[section.segment];
  return (section.flags & kDebug) == 0 && segment != "__DWARF" && segment != "__LLVM" &&
         segment != "__LD";
}

LinkTables add_sections(const MachOFile& file, MeasureSet on_disk, Image& image) {
  const lief::MachOHeader& header = file.tables.header;
  FileCover cover(file.bytes);
  LinkTables tables;
  std::uint64_t relocations = 0;
  std::uint64_t debug_relocations = 0;
  for (const lief::MachOSection& section : file.tables.sections) {
    const std::string_view segment = file.tables[section.segment];
    const std::string_view name = file.tables[section.name];
    (segment == "__DWARF" ? debug_relocations : relocations) +=
        cover.claim("a table of relocations", section.relocations.start, section.relocations.size)
            .size();
    if (section.size == 0) continue;
    if (section.size > kLargestZeroFill) throw Damage("it has a section of over 1 TiB");
    const Bytes bytes =
        is_zero_filled(section) ? Bytes() : cover.claim(name, section.offset, section.size);
    if (is_loaded(file, section)) {
      add_loaded(file, section, bytes, on_disk, image);
    } else if (name == "__compact_unwind") {
      tables.compact_unwind =
          Table(image, name, bytes.size(), on_disk, Purpose::UnwindEntries, Content::Unwind);
    } else {
      const Table unloaded(image, name, bytes.size(), on_disk,
                           segment == "__LLVM" ? Purpose::Bitcode : Purpose::DebugInfo);
    }
  }
  tables.relocations =
      Table(image, "[relocations]", relocations, on_disk, Purpose::Custom, Content::Relocation);
  const Table of_debug_info(image, "[debug relocations]", debug_relocations, on_disk,
                            Purpose::DebugInfo, Content::Relocation);
  const Bytes commands = cover.claim("the header", 0, file.header_size() + header.commands_size);
  const Table headers(image, "[load commands]", commands.size(), on_disk,
                      file.is_object() ? Purpose::Headers : Purpose::DynamicLinking);
  add_link_tables(file, on_disk, cover, tables, image);
  cover.claim("the symbol table", header.symbols.start, header.symbols.size);
  cover.claim("the table of names", header.names.start, header.names.size);
  cover.finish(header.end, on_disk, image);
  return tables;
}

}  // namespace sizediff

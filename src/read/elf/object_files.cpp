#include "read/elf/object_files.h"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "read/elf/build_notes.h"
#include "read/elf/object_patches.h"
#include "read/elf/object_relocations.h"
#include "read/elf/target.h"
#include "read/elf/unwind.h"
#include "read/input_limits.h"
#include "read/pseudo_sections.h"
#include "read/readers.h"

namespace sizediff {
namespace {

constexpr std::uint64_t kStep = 16;
// Code forms addresses a little outside an array, to which it then adds an index. And what looks
// like padding depends on the alignment of its end, which must not depend on the members before it.
constexpr std::uint64_t kGapInTrialLink = 128;

}  // namespace

bool has_only_bytecode(const ElfFile& elf) {
  const auto is_bytecode = [](const ElfSection& section) {
    return section.name.starts_with(".gnu.lto_");
  };
  const auto is_loaded = [](const ElfSection& section) {
    return section.allocated() && section.size > 0 && section.type != SHT_NOTE;
  };
  return std::any_of(elf.sections.begin(), elf.sections.end(), is_bytecode) &&
         std::none_of(elf.sections.begin(), elf.sections.end(), is_loaded);
}

void ObjectFiles::add(ElfFile& elf, MeasureSet measures) {
  add_target(elf);
  try {
    add_build_notes(elf, image_.provenance);
    assign_addresses(elf);
    add_sections(elf, measures, image_);
    add_input_sections(elf);
    const AddressSpace space(elf, image_);
    const SymbolTable symbols = read_symbol_table(elf, SHT_SYMTAB);
    rename_repeated_groups(elf, symbols);
    if (links_) add_default_modes(elf);
    if (image_.provenance.detail.symbol_table) add_symbols(elf, symbols, space, image_);
    add_unwind_tables(elf, space, add_object_relocations(elf, symbols, image_), image_);
    if (links_ && obstacle_.empty()) {
      const Address end =
          link_.add(read_patches(elf, symbols, image_, next_address_), next_address_);
      next_address_ = align_up(end + kGapInTrialLink, kGapInTrialLink);
    }
  } catch (const Damage& damage) {
    refuse_damaged(elf.name, damage);
  }
}

void ObjectFiles::finish() {
  const Definitions definitions = find_definitions(image_);
  std::vector<Import> imports;
  for (const Import& import : image_.imports) {
    const auto found = definitions.find(import.name);
    if (found == definitions.end()) {
      imports.push_back(import);
    } else {
      image_.pointers.push_back({import.at, found->second->address});
    }
  }
  image_.imports = std::move(imports);
  // An empty archive is for no processor.
  if (image_.provenance.processor == Processor::Unknown) image_.provenance.detail.code = false;
  if (links_ && next_address_ > kEndOfTrialLink) obstacle_ = "has over 1 GiB of code and data";
  if (links_ && obstacle_.empty()) {
    link_.finish(definitions);
  } else if (links_) {
    Provenance& build = image_.provenance;
    build.detail.code = false;
    build.warnings.push_back({fmt::format(
        "{} {}, so cases inside functions and error paths are not found. Pass a program that is "
        "linked with it for those.",
        build.path, obstacle_)});
  }
  sort_by_address(image_);
}

void ObjectFiles::add_target(const ElfFile& elf) {
  Target& target = image_.target;
  const Target own = read_target(elf);
  if (image_.provenance.processor == Processor::Unknown) {
    image_.provenance.processor = Processor{elf.machine};
    target = own;
    links_ = image_.provenance.detail.code && own.architecture != Architecture::Other;
    if (links_) next_address_ = kTrialLinkOrigin;
  }
  if (own.architecture != target.architecture || own.pointer_size != target.pointer_size) {
    obstacle_ = "has members for several processors";
  } else if (own.big_endian) {
    obstacle_ = "is big-endian and not linked";
  }
  // An object of data alone may not say.
  target.m_profile |= own.m_profile;
  target.armv8_1_m |= own.armv8_1_m;
}

// Or the data that ends one section would seem to go on in the next.
void ObjectFiles::add_default_modes(const ElfFile& elf) {
  if (elf.machine == EM_X86_64) return;
  for (const ElfSection& section : elf.sections) {
    if (section.in_image == kNoIndex || !section.allocated() || !section.executable()) continue;
    image_.mode_changes.push_back(
        {section.address, image_.target.m_profile ? CodeMode::Thumb : CodeMode::Native});
  }
}

// A gap follows each section, so that a pointer to its end does not lead into the next.
void ObjectFiles::assign_addresses(ElfFile& elf) {
  const std::uint64_t gap = links_ ? kGapInTrialLink : 1;
  for (ElfSection& section : elf.sections) {
    section.address = section.allocated() ? next_address_ : 0;
    if (section.allocated())
      next_address_ = align_up(next_address_ + section.size + gap, std::max(gap, kStep));
    if (next_address_ > kLargestZeroFill) throw Damage("its sections add up to over 1 TiB");
  }
}

void ObjectFiles::add_input_sections(const ElfFile& elf) {
  for (const ElfSection& section : elf.sections) {
    if (section.in_image == kNoIndex || !section.allocated()) continue;
    image_.input_sections.push_back({section.name, section.address, section.size, section.in_image,
                                     static_cast<Index>(image_.objects.size() - 1),
                                     image_.sections[section.in_image].content});
  }
}

// A group section holds a word of flags and then its members' indices. A symbol names it.
void ObjectFiles::rename_repeated_groups(const ElfFile& elf, const SymbolTable& symbols) {
  for (const ElfSection& group : elf.sections) {
    if (group.type != SHT_GROUP || symbols.symbols.empty()) continue;
    ByteReader reader = elf.reader(group);
    if ((reader.u32() & GRP_COMDAT) == 0) continue;
    const ElfSymbol& symbol = symbols.at(group.info);
    const std::string_view signature =
        symbol.type == STT_SECTION ? elf.section(symbol.section).name : symbol.name;
    if (groups_.insert(signature).second) continue;
    while (reader.remaining() >= 4) {
      const ElfSection& member = elf.section(reader.u32());
      if (member.in_image != kNoIndex && member.allocated()) {
        image_.sections[member.in_image].name = kRepeatedGroup;
        image_.sections[member.in_image].purpose = Purpose::RepeatedGroup;
      }
    }
  }
}

}  // namespace sizediff

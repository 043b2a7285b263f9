#include "read/archive/unlinked.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/fail.h"
#include "base/file_name.h"
#include "base/prose.h"
#include "read/archive/members.h"
#include "read/companions.h"
#include "read/elf/object_files.h"
#include "read/elf/sections.h"
#include "read/foreign.h"
#include "read/input_limits.h"
#include "read/lief/contained.h"
#include "read/macho/fat_file.h"
#include "read/macho/objects.h"
#include "read/pseudo_sections.h"
#include "read/readers.h"

namespace sizediff {
namespace {

constexpr MeasureSet kOnDisk = MeasureSet{}.with(Measure::File);

// The members that are no objects with machine code.
struct ForeignMembers {
  std::vector<std::string> names;
  std::optional<ForeignFormat> format;
};

// `listings` counts by file: listing a large one over and over would cost the archive 60 bytes
// each.
Bytes open_thin_member(const BuildPaths& paths, const ArchiveMember& member,
                       std::map<std::string, int>& listings, Image& image) {
  constexpr int kMostListings = 8;
  const std::string& archive = image.provenance.path;
  const std::string path = std::filesystem::path(archive).parent_path() / member.name;
  const std::optional<InputFile> file = open_companion(paths, path);
  if (!file) {
    fail("{} is a thin archive, and its member {} cannot be read. Pass it where it was built.",
         archive, printable(path));
  }
  std::error_code unknown;
  if (++listings[std::filesystem::canonical(path, unknown)] > kMostListings) {
    fail("{} is a thin archive that lists {} over {} times.", archive, printable(path),
         kMostListings);
  }
  return image.files.emplace_back(*file).bytes();
}

// An archive is of the format of its first object. LIEF parses all of Apple's in one run.
class Members {
 public:
  Members(std::span<const Bytes> members, bool thin, Image& image)
      : image_(image), elf_(image), macho_(image), on_disk_(thin ? MeasureSet{} : kOnDisk) {
    const auto first = std::ranges::find_if(
        members, [](Bytes it) { return looks_like_elf(it) || is_macho_object(it); });
    if (first == members.end() || looks_like_elf(*first)) return;
    std::vector<Bytes> objects;
    std::copy_if(members.begin(), members.end(), std::back_inserter(objects), is_macho_object);
    tables_ = parse_macho_files(image.provenance.path, objects);
  }

  // As the image's last object.
  void add(Bytes bytes) {
    const std::string member = printable(image_.objects.back().member);
    std::string name = fmt::format("{}({})", image_.provenance.path, member);
    if (!tables_.empty() && is_macho_object(bytes)) {
      return macho_.add(open_macho(std::move(name), bytes, tables_[next_++]), on_disk_);
    }
    std::optional<ForeignFormat> format;
    if (tables_.empty() && looks_like_elf(bytes)) {
      ElfFile elf = parse_elf(name, bytes);
      if (has_only_bytecode(elf)) {
        format = kGccBytecode;
      } else if (elf.is_object()) {
        return elf_.add(elf, kInMemory.with(Measure::File, on_disk_.has(Measure::File)));
      }
    } else {
      format = recognise_foreign(bytes);
    }
    foreign_.names.push_back(member);
    if (!foreign_.format) foreign_.format = format;
    add_pseudo_section(image_, kForeignMember, bytes.size(), on_disk_);
  }

  const ForeignMembers& finish() {
    tables_.empty() ? elf_.finish() : macho_.finish();
    return foreign_;
  }

 private:
  Image& image_;
  ObjectFiles elf_;
  MachOObjects macho_;
  MeasureSet on_disk_;
  std::vector<lief::MachOTables> tables_;
  std::size_t next_ = 0;
  ForeignMembers foreign_;
};

void report_foreign(const ForeignMembers& foreign, Image& image) {
  if (foreign.names.empty()) return;
  const std::string& path = image.provenance.path;
  if (foreign.names.size() == image.objects.size()) {
    if (foreign.format) {
      fail("{} is an archive whose members are {}. {}", path, foreign.format->name,
           foreign.format->advice);
    }
    fail("{} is an archive, but holds no ELF or Mach-O objects: it has {}.", path,
         listed(foreign.names));
  }
  image.provenance.warnings.push_back(
      {fmt::format("{} holds {} without {} machine code, which only the measure `file` counts: {}.",
                   path, counted(foreign.names.size(), "member"),
                   image.provenance.linker == Linker::Apple ? "Mach-O" : "ELF",
                   listed(foreign.names)),
       WarningKind::MembersUnread});
}

Image read_archive(const BuildFiles& files, const Detail& detail) {
  const Archive archive = parse_archive(files.file);
  const std::string_view name = own_name_of(files.paths.path);
  Image image = start_image(files, detail);
  image.provenance.measures = kInMemory.with(Measure::File);
  add_pseudo_section(image, kArchiveHeaders, archive.overhead, kOnDisk);
  add_pseudo_section(image, kArchiveIndex, archive.symbol_index, kOnDisk);
  std::map<std::string, int> listings;
  std::vector<Bytes> contents;
  contents.reserve(archive.members.size());
  for (const ArchiveMember& member : archive.members) {
    contents.push_back(archive.thin ? open_thin_member(files.paths, member, listings, image)
                                    : member.bytes);
  }
  Members members(contents, archive.thin, image);
  for (const ArchiveMember& member : archive.members) {
    const std::string member_name(file_name_of(member.name));
    image.objects.push_back({.label = fmt::format("{}({})", name, member_name),
                             .archive = files.paths.path,
                             .member = member_name});
    const std::size_t first_section = image.sections.size();
    add_pseudo_section(image, kArchiveHeaders, member.overhead, kOnDisk);
    members.add(contents[image.objects.size() - 1]);
    for (std::size_t i = first_section; i < image.sections.size(); ++i) {
      image.sections[i].object = image.objects.size() - 1;
    }
    if (image.sections.size() > kMostArchiveSections) {
      fail("{} is over the limit of {} sections.", files.paths.path,
           with_commas(kMostArchiveSections));
    }
  }
  report_foreign(members.finish(), image);
  if (archive.thin) {
    image.provenance.warnings.push_back({fmt::format(
        "{} is a thin archive: its members lie outside it, so the measure `file` leaves them out.",
        files.paths.path)});
  }
  return image;
}

void open_archive(BuildFiles& files) {
  refuse_companions(files.paths, "an archive");
  files.kind = BuildKind::Archive;
  files.detail = {.debug_info = false};
}

}  // namespace

Image read_object(const BuildFiles& files, const Detail& detail) {
  ElfFile elf = parse_elf(files.paths.path, files.file.bytes());
  if (has_only_bytecode(elf))
    fail("{} is {}. {}", elf.name, kGccBytecode.name, kGccBytecode.advice);
  Image image = start_image(files, detail);
  image.provenance.measures = kInMemory.with(Measure::File).with(Measure::Stripped);
  // Without its folder, which would tell two builds of it apart.
  const std::string name(file_name_of(elf.name));
  image.objects.push_back({.label = name, .member = name});
  ObjectFiles objects(image);
  objects.add(elf, image.provenance.measures);
  for (Section& section : image.sections) section.object = 0;
  objects.finish();
  return image;
}

const Reader kArchiveReader = {
    [](const InputFile& file) { return looks_like_archive(file.bytes()); }, open_archive,
    read_archive};

}  // namespace sizediff

#include "read/archive/unlinked.h"

#include <filesystem>
#include <map>

#include "base/fail.h"
#include "base/prose.h"
#include "read/archive/members.h"
#include "read/companions.h"
#include "read/elf/object_files.h"
#include "read/elf/sections.h"
#include "read/foreign.h"
#include "read/input_limits.h"
#include "read/pseudo_sections.h"
#include "read/readers.h"

namespace sizediff {
namespace {

constexpr MeasureSet kOnDisk = MeasureSet{}.with(Measure::File);
constexpr MeasureSet kInMemory = MeasureSet{}.with(Measure::Load).with(Measure::Ram);

std::string file_name(std::string_view path) {
  return std::string(path.substr(path.find_last_of('/') + 1));
}

// The members that are no ELF objects with machine code.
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

void add_member(Bytes bytes, bool thin, ObjectFiles& objects, ForeignMembers& foreign,
                Image& image) {
  const Object& object = image.objects.back();
  std::optional<ForeignFormat> format;
  if (looks_like_elf(bytes)) {
    ElfFile elf =
        parse_elf(fmt::format("{}({})", image.provenance.path, printable(object.member)), bytes);
    if (has_only_bytecode(elf)) {
      format = kGccBytecode;
    } else if (elf.is_object()) {
      objects.add(elf, kInMemory.with(Measure::File, !thin));
      return;
    }
  } else {
    format = recognise_foreign(bytes);
  }
  foreign.names.push_back(printable(object.member));
  if (!foreign.format) foreign.format = format;
  if (!thin) add_pseudo_section(image, kForeignMember, bytes.size(), kOnDisk);
}

void report_foreign(const ForeignMembers& foreign, Image& image) {
  if (foreign.names.empty()) return;
  const std::string& path = image.provenance.path;
  if (foreign.names.size() == image.objects.size()) {
    if (foreign.format) {
      fail("{} is an archive whose members are {}. {}", path, foreign.format->name,
           foreign.format->advice);
    }
    fail("{} is an archive, but holds no ELF objects: it has {}.", path, listed(foreign.names));
  }
  image.provenance.warnings.push_back(
      {fmt::format(
           "{} holds {} without ELF machine code, which only the measure `file` counts: {}.", path,
           counted(foreign.names.size(), "member"), listed(foreign.names)),
       WarningKind::MembersUnread});
}

Image read_archive(const BuildFiles& files, const Detail& detail) {
  const Archive archive = parse_archive(files.file);
  const std::string name = file_name(files.paths.path);
  Image image = start_image(files, detail);
  image.provenance.measures = kInMemory.with(Measure::File);
  add_pseudo_section(image, kArchiveHeaders, archive.overhead, kOnDisk);
  add_pseudo_section(image, kArchiveIndex, archive.symbol_index, kOnDisk);
  ObjectFiles objects(image);
  ForeignMembers foreign;
  std::map<std::string, int> listings;
  for (const ArchiveMember& member : archive.members) {
    const std::string member_name = file_name(member.name);
    image.objects.push_back({.label = fmt::format("{}({})", name, member_name),
                             .archive = files.paths.path,
                             .member = member_name});
    const std::size_t first_section = image.sections.size();
    add_pseudo_section(image, kArchiveHeaders, member.overhead, kOnDisk);
    add_member(archive.thin ? open_thin_member(files.paths, member, listings, image) : member.bytes,
               archive.thin, objects, foreign, image);
    for (std::size_t i = first_section; i < image.sections.size(); ++i) {
      image.sections[i].object = image.objects.size() - 1;
    }
    if (image.sections.size() > kMostArchiveSections) {
      fail("{} is over the limit of {} sections.", files.paths.path,
           with_commas(kMostArchiveSections));
    }
  }
  objects.finish();
  report_foreign(foreign, image);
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
  image.objects.push_back({.label = file_name(elf.name), .member = file_name(elf.name)});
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

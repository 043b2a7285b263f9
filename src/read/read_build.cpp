#include "read/read_build.h"

#include <elf.h>

#include "base/fail.h"
#include "read/against_map.h"
#include "read/archive/members.h"
#include "read/archive/unlinked.h"
#include "read/decompress.h"
#include "read/dwarf/debug_info.h"
#include "read/elf/build_notes.h"
#include "read/elf/debug_file.h"
#include "read/foreign.h"
#include "read/linked_file.h"
#include "read/map/linker_map.h"
#include "read/map/map_beside.h"

namespace sizediff {
namespace {

// A link that fails leaves its map, but no program or an empty one.
std::string advice_on_failed_link(const std::string& path) {
  const std::optional<InputFile> map = find_map_beside(path);
  if (!map) return "";
  return fmt::format(" If the link failed, pass its map alone: {}.", map->path());
}

void open_linked_file(const ElfFile& elf, BuildFiles& files) {
  const BuildPaths& paths = files.paths;
  if (is_debug_file(elf)) {
    fail(
        "{} is a separate debug file, which has no code or data. Pass the program that it "
        "belongs to, and this file with --debug-file.",
        paths.path);
  }
  files.map = paths.map ? gunzipped(InputFile::open(*paths.map)) : find_map_beside(paths.path);
  files.detail = {.symbol_table = elf.section_of_type(SHT_SYMTAB) != nullptr,
                  .map = files.map.has_value(),
                  .debug_info = has_debug_info(elf)};
  if (paths.debug_file) {
    files.debug_file = open_debug_file(elf, *paths.debug_file);
  } else if (!files.detail.debug_info) {
    files.debug_file = find_debug_file(elf);
  }
  if (!files.debug_file) return;
  const ElfFile debug = parse_elf(files.debug_file->path(), files.debug_file->bytes());
  files.detail.symbol_table |= debug.section_of_type(SHT_SYMTAB) != nullptr;
  files.detail.debug_info |= has_debug_info(debug);
}

void refuse_companions(const BuildFiles& files, std::string_view kind) {
  const BuildPaths& paths = files.paths;
  if (paths.map) {
    fail("{} is {}, and {} goes with a linked ELF file.", paths.path, kind, paths.map_option);
  }
  if (paths.debug_file) {
    fail("{} is {}, and a debug file goes with a linked ELF file.", paths.path, kind);
  }
}

// Leaves what both a map and a file without one can tell: sections and symbols.
void forget_contents(Image& image) {
  for (Section& section : image.sections) section.bytes = {};
  std::erase_if(image.attachments, [&](const Attachment& attachment) {
    return image.sections[attachment.section].measures.has(Measure::Load);
  });
  image.unwound_ranges.clear();
  image.pointers.clear();
  image.imports.clear();
  if (!image.provenance.detail.symbol_table) image.symbols.clear();
}

void forget_objects(Image& image) {
  image.objects.clear();
  for (Section& section : image.sections) section.object = kNoIndex;
  image.input_sections.clear();
}

Image read_map(const InputFile& map, const BuildFiles& files, const Detail& detail) {
  Image image = read_map_alone(map, files.paths);
  image.provenance.detail = detail;
  return image;
}

Image read_by_kind(const BuildFiles& files, const Detail& detail) {
  if (files.kind == BuildKind::MapAlone) return read_map(files.file, files, detail);
  if (files.kind == BuildKind::Archive) return read_archive(files, detail);
  if (files.kind == BuildKind::Object) return read_object(files, detail);
  // Even where only the map is wanted, this checks that it is this build's.
  Image image = read_linked_file(files, detail);
  if (detail.contents || !detail.map) return image;
  return read_map(*files.map, files, detail);
}

}  // namespace

InputFile open_build_file(const std::string& path) {
  InputFile file;
  try {
    file = InputFile::open(path);
  } catch (const Error& error) {
    fail("{}{}", error.what(), advice_on_failed_link(path));
  }
  return gunzipped(std::move(file));
}

BuildFiles open_build(const BuildPaths& paths, InputFile file) {
  BuildFiles files{.paths = paths, .file = std::move(file)};
  const Bytes bytes = files.file.bytes();
  if (bytes.empty()) fail("{} is empty.{}", paths.path, advice_on_failed_link(paths.path));
  if (looks_like_elf(bytes)) {
    const ElfFile elf = parse_elf(paths.path, bytes);
    files.kind = kind_of(elf);
    if (elf.is_object()) {
      refuse_companions(files, "an object");
      files.detail = {.symbol_table = elf.section_of_type(SHT_SYMTAB) != nullptr,
                      .debug_info = false,
                      .code = false};
    } else {
      open_linked_file(elf, files);
    }
  } else if (looks_like_archive(bytes)) {
    refuse_companions(files, "an archive");
    files.kind = BuildKind::Archive;
    files.detail = {.debug_info = false, .code = false};
  } else if (looks_like_map(files.file)) {
    refuse_companions(files, "a linker map");
    files.kind = BuildKind::MapAlone;
    files.detail = {.contents = false, .debug_info = false, .code = false};
  } else {
    refuse_foreign(paths.path, bytes);
  }
  return files;
}

Image read_image(const BuildFiles& files, const Detail& limit) {
  const Detail detail = poorer_of(files.detail, limit);
  Image image = read_by_kind(files, detail);
  if (!detail.contents && (!detail.map || image.provenance.kind != BuildKind::MapAlone))
    forget_contents(image);
  if (!detail.map) forget_objects(image);
  if (files.other_map) level_with_map(image, read_map_alone(*files.other_map, {}));
  return image;
}

}  // namespace sizediff

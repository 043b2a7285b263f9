#include "read/read_build.h"

#include <elf.h>

#include "base/fail.h"
#include "read/companions.h"
#include "read/elf/build_notes.h"
#include "read/elf/linked_file.h"
#include "read/map/linker_map.h"

namespace sizediff {
namespace {

// A link that fails leaves its map, but no program or an empty one.
std::string advice_on_failed_link(const std::string& path) {
  const std::optional<InputFile> map = find_map_beside(path);
  if (!map) return "";
  return fmt::format(" If the link failed, pass its map alone: {}.", map->path());
}

}  // namespace

InputFile open_build_file(const std::string& path) {
  try {
    return InputFile::open(path);
  } catch (const Error& error) {
    fail("{}{}", error.what(), advice_on_failed_link(path));
  }
}

BuildFiles open_build(const BuildPaths& paths, InputFile file) {
  if (file.bytes().empty()) fail("{} is empty.{}", paths.path, advice_on_failed_link(paths.path));
  BuildFiles files{.paths = paths, .file = std::move(file)};
  if (looks_like_elf(files.file.bytes())) {
    const ElfFile elf = parse_elf(paths.path, files.file.bytes());
    files.kind = kind_of(elf);
    if (elf.is_object()) fail("{} is an object, not a linked file.", paths.path);
    files.map = paths.map ? InputFile::open(*paths.map) : find_map_beside(paths.path);
    files.detail = {.symbol_table = elf.section_of_type(SHT_SYMTAB) != nullptr,
                    .map = files.map.has_value(),
                    .debug_info = false};
  } else if (looks_like_map(files.file)) {
    files.kind = BuildKind::MapAlone;
    files.detail = {.contents = false, .debug_info = false, .code = false};
  } else {
    fail("{} is not an ELF file, an archive, a linker map or a snapshot.", paths.path);
  }
  return files;
}

Image read_image(const BuildFiles& files, const Detail& limit) {
  if (files.kind == BuildKind::MapAlone) return read_map_alone(files.file, files.paths);
  return read_linked_file(files, poorer_of(files.detail, limit));
}

}  // namespace sizediff

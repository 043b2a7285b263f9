// Mach-O files for one processor: programs, libraries, bundles and objects. A fat file is a package
// of those.
#include <algorithm>

#include "base/fail.h"
#include "base/prose.h"
#include "read/companions.h"
#include "read/lief/contained.h"
#include "read/macho/fat_file.h"
#include "read/macho/objects.h"
#include "read/macho/parts.h"
#include "read/map/linker_map.h"
#include "read/map/map_beside.h"
#include "read/map/parsed_map.h"
#include "read/memory/region_use.h"
#include "read/readers.h"
#include "read/symbol_sizes.h"

namespace sizediff {
namespace {

MachOFile file_of(const BuildFiles& files) {
  return open_macho(files.paths.path, files.file.bytes(),
                    *static_cast<const lief::MachOTables*>(files.tables.get()));
}

// The map lists the sections as the file has them.
std::optional<std::string> section_difference(const ParsedMap& map, const MachOFile& file,
                                              const MappedSections& space) {
  if (map.linker != Linker::Apple) {
    return fmt::format("it is a map of {}, which does not link Mach-O files", name_of(map.linker));
  }
  const auto is_bitcode = [&](const lief::MachOSection& it) { return !is_loaded(file, it); };
  const bool has_unloaded = std::ranges::any_of(file.tables.sections, is_bitcode);
  for (const MapSection& listed : map.sections) {
    const Section* real = space.at(listed.address);
    // Bitcode may have been removed since.
    if (listed.size == 0 || (real == nullptr && (has_unloaded || listed.name == "__bundle")))
      continue;
    if (real == nullptr || real->address != listed.address || real->name != listed.name) {
      return fmt::format("{} is at {:#x} in the map, and not in the file", printable(listed.name),
                         listed.address);
    }
    if (real->size != listed.size) {
      return fmt::format("{} is {} in the map and {} in the file", printable(listed.name),
                         counted(static_cast<std::int64_t>(listed.size), "byte"),
                         with_commas(static_cast<std::int64_t>(real->size)));
    }
  }
  return std::nullopt;
}

// Whether the map gives sizes, as those of older versions of lld do not.
bool add_own_map(const MachOFile& file, const BuildFiles& files, const MappedSections& space,
                 Image& image) {
  bool has_sizes = false;
  add_map(image, *files.map, files.paths, [&](ParsedMap& map) {
    for (MapSymbol& symbol : map.symbols) {
      has_sizes |= symbol.size != kToTheNextRow;
      if (symbol.size == kToTheNextRow) symbol.size = 0;
    }
    return section_difference(map, file, space);
  });
  return has_sizes;
}

void warn_of_missing_detail(const MachOFile& file, const BuildFiles& files, Provenance& build) {
  if (file.tables.header.encrypted.size > 0) {
    build.warnings.push_back(
        {fmt::format("{} is encrypted, so its code and constants are not looked "
                     "into. Pass it as it was before the App Store had it.",
                     file.name),
         WarningKind::CodeUnread});
  }
  if (files.map || files.other_map) return;
  const std::string_view lack =
      files.detail.map
          ? "has no linker map, so objects are known only for the symbols of those that "
            "were compiled with -g"
      : files.detail.symbol_table
          ? "has no linker map, which would add objects and archives"
          : "is stripped and has no linker map, which would add the names of its functions and "
            "data, objects and archives";
  build.warnings.push_back({fmt::format("{} {}. Link with -Wl,-map,FILE (in Xcode, set "
                                        "LD_GENERATE_MAP_FILE), and keep the map beside it or pass "
                                        "it with {}.",
                                        file.name, lack, files.paths.map_option),
                            WarningKind::NoMap});
}

void read_linked(const MachOFile& file, const BuildFiles& files, const Detail& detail,
                 Image& image) {
  constexpr MeasureSet kOnDisk = MeasureSet{}.with(Measure::File).with(Measure::Stripped);
  Provenance& build = image.provenance;
  build.measures = kInMemory.with(Measure::File).with(Measure::Stripped);
  build.processor = file.processor;
  build.linker = Linker::Apple;
  if (const std::string_view linker = file.tables[file.tables.header.linker]; !linker.empty()) {
    build.toolchains.push_back(fmt::format("Linker: {}", linker));
  }
  for (const lief::Name library : file.tables.libraries) {
    build.needed_libraries.emplace_back(file.tables[library]);
  }
  image.target = target_of(file);
  image.entry = file.tables.header.entry;
  warn_of_missing_detail(file, files, build);

  LinkTables tables = add_sections(file, kOnDisk, image);
  const MappedSections space(image);
  if (!space.are_apart()) throw Damage("its sections overlap");
  image.attachments.reserve(2 * file.names.size() + 4 * file.tables.function_starts.size());
  add_fixups(file, space, tables, image);
  const std::vector<Pointer> exception_tables = add_unwind_tables(file, space, 0, {}, {}, image);
  add_function_starts(file, space, tables, image);
  add_symbols(file, space, detail.symbol_table, image);
  add_symbol_tables(file, kOnDisk, space, image.imports, exception_tables, tables, image);
  bool has_sizes = false;
  if (detail.map && files.map) {
    has_sizes = add_own_map(file, files, space, image);
  } else if (detail.map) {
    add_debug_map(file, space, image);
  }
  close_symbol_sizes(image, 0, detail.symbol_table ? labelled_places(file) : std::vector<Address>(),
                     has_sizes);
  sort_by_address(image);
  gather_classes(image);
  fill_regions(image, files.paths.regions);
}

Image read_macho(const BuildFiles& files, const Detail& detail) {
  MachOFile file = file_of(files);
  Image image = start_image(files, detail);
  if (file.is_object()) {
    const std::string name(own_name_of(file.name));
    image.provenance.measures = kInMemory.with(Measure::File);
    image.objects.push_back({.label = name, .member = name});
    MachOObjects objects(image);
    objects.add(std::move(file), MeasureSet{}.with(Measure::File));
    for (Section& section : image.sections) section.object = 0;
    objects.finish();
    return image;
  }
  try {
    read_linked(file, files, detail, image);
  } catch (const Damage& damage) {
    refuse_damaged(file.name, damage);
  }
  files.file.release_pages();
  return image;
}

void open_macho_build(BuildFiles& files) {
  const BuildPaths& paths = files.paths;
  const std::array whole = {files.file.bytes()};
  files.tables =
      std::make_shared<lief::MachOTables>(std::move(parse_macho_files(paths.path, whole)[0]));
  const MachOFile file = file_of(files);
  files.kind = file.kind;
  if (file.is_object()) {
    refuse_companions(paths, "an object");
    files.detail = {.debug_info = false};
    return;
  }
  if (paths.debug_file) {
    fail("{} is a Mach-O file, whose dSYM is not read. Pass it unstripped, or its map with {}.",
         paths.path, paths.map_option);
  }
  files.map = open_map(paths);
  if (!files.map) files.map = open_companion(paths, xcodes_map_of(paths.path, file.processor));
  files.detail = {.symbol_table = has_symbol_table(file),
                  .map = files.map.has_value() || has_debug_map(file),
                  .debug_info = false,
                  .code = file.tables.header.encrypted.size == 0};
}

}  // namespace

const Reader kMachOReader = {[](const InputFile& file) { return looks_like_macho(file.bytes()); },
                             open_macho_build, read_macho};

}  // namespace sizediff

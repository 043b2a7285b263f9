// The way into the readers: from paths to an Image.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/input_file.h"
#include "read/image.h"

namespace sizediff {

// A build as the user names it.
struct BuildPaths {
  std::string path;
  // Looked for beside the file where not given.
  std::optional<std::string> map;
  // Looked for by debug link and build id where not given.
  std::optional<std::string> debug_file;
  // The option that names this build's map, for messages: --map, --old-map or --new-map.
  std::string map_option = "--map";
  // From --region, for a map that has none.
  std::vector<Region> regions;
  // For a file in a package: opens the others, by paths that start as `path` does. Nothing is then
  // looked for on disk.
  std::function<std::optional<InputFile>(const std::string&)> open_neighbour;
};

// The measures that count each section of a linked file, by its name.
using KnownSections = std::map<std::string, MeasureSet, std::less<>>;

struct Reader;

// A build's files, open and recognised but not yet parsed. A pipe can be read only once, and how
// deeply to read one build depends on what the other has.
struct BuildFiles {
  BuildPaths paths;
  const Reader* reader = nullptr;
  BuildKind kind = BuildKind::Program;
  InputFile file;
  std::optional<InputFile> map;
  std::optional<InputFile> debug_file;
  Detail detail;
  // What the reader had to parse to tell the detail, and keeps for reading.
  std::shared_ptr<const void> tables;
  // The map alone that the build is compared with, where it has no map itself.
  std::optional<InputFile> other_map;
  bool has_sections = true;
  // It is compared with a file that has no section headers, and so is read without its own.
  bool by_segments = false;
  // For a map alone: from the build that it is compared with, to settle what the map leaves open.
  KnownSections known_sections;
};

// Unpacks a gzipped one. Where the file is missing and its map is there, as after a failed link,
// the error says so.
InputFile open_build_file(const std::string& path);

// Whether a reader knows a file by its first eight bytes, as it does all but a map.
bool starts_binary_build(const InputFile& start);

// `file` is paths.path, opened. Throws Error for an empty or foreign file.
BuildFiles open_build(const BuildPaths& paths, InputFile file);

// Sets `by_segments` where only `other` lacks section headers, and has no names to go by either.
void prepare_against_segments(BuildFiles& files, const BuildFiles& other);

// Reads no more than `limit` allows: an ELF and its map without `contents` read as the map alone,
// and a file without `symbol_table` as its stripped copy would, though its measures stay its own.
Image read_image(const BuildFiles& files, const Detail& limit = {});

}  // namespace sizediff

#include "read/map/map_beside.h"

#include <filesystem>

#include "read/companions.h"
#include "read/decompress.h"
#include "read/map/linker_map.h"

namespace sizediff {
namespace {

std::vector<std::string> maps_named_after(const std::string& path) {
  if (path == "-") return {};
  std::filesystem::path whole = path;
  if (whole.extension() == ".gz" || whole.extension() == ".GZ") whole.replace_extension();
  std::vector<std::string> places;
  for (const std::filesystem::path& base :
       {whole, std::filesystem::path(whole).replace_extension()}) {
    for (const char* extension : {".map", ".MAP", ".Map", ".map.gz", ".MAP.gz", ".MAP.GZ"}) {
      places.push_back(base.string() + extension);
    }
  }
  return places;
}

}  // namespace

std::string xcodes_map_of(const std::string& path, Processor processor) {
  return path + "-LinkMap-normal-" + (processor == Processor::X86_64 ? "x86_64.txt" : "arm64.txt");
}

std::vector<std::string> places_beside(const std::string& path) {
  std::vector<std::string> places = maps_named_after(path);
  for (const Processor processor : {Processor::AArch64, Processor::X86_64}) {
    if (path != "-") places.push_back(xcodes_map_of(path, processor));
  }
  return places;
}

std::optional<InputFile> find_map_beside(const BuildPaths& build) {
  for (const std::string& place : maps_named_after(build.path)) {
    std::optional<InputFile> map = open_companion(build, place);
    if (map) map = gunzipped(*map);
    if (map && looks_like_map(*map)) return map;
  }
  return std::nullopt;
}

std::optional<InputFile> open_map(const BuildPaths& build) {
  return build.map ? gunzipped(InputFile::open(*build.map)) : find_map_beside(build);
}

}  // namespace sizediff

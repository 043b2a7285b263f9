#include "read/elf/debug_file.h"

#include <elf.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "base/fail.h"
#include "read/companions.h"
#include "read/decompress.h"

namespace sizediff {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSystemFolder = "/usr/lib/debug";

using Place = std::tuple<Address, std::uint64_t, std::string_view>;

Place place_of(const ElfSection& section) { return {section.address, section.size, section.name}; }

std::map<Place, Index> places_of(const ElfFile& elf) {
  std::map<Place, Index> places;
  for (const ElfSection& section : elf.sections) {
    if (section.allocated() && section.size > 0)
      places.emplace(place_of(section), section.in_image);
  }
  return places;
}

// In hexadecimal; empty where there is none.
std::string build_id(const ElfFile& elf) {
  const ElfSection* note = elf.section_named(".note.gnu.build-id");
  // The note's sizes, its type and "GNU" come first.
  constexpr std::size_t kHeader = 16;
  constexpr std::size_t kLongest = 64;
  if (note == nullptr || note->bytes.size() <= kHeader || note->size > kHeader + kLongest)
    return "";
  std::string id;
  for (const std::uint8_t byte : note->bytes.subspan(kHeader)) id += fmt::format("{:02x}", byte);
  return id;
}

// The debug link ends with a checksum of the whole debug file.
bool has_linked_checksum(const ElfFile& build, const InputFile& file) {
  const ElfSection* link = build.section_named(".gnu_debuglink");
  return link != nullptr && link->bytes.size() >= 4 &&
         ByteReader(link->bytes.last(4), build.encoding).u32() ==
             crc32_z(0, file.bytes().data(), file.bytes().size());
}

// Why it is not this build's; empty if it is.
std::string_view mismatch(const ElfFile& build, const ElfFile& debug) {
  const std::string ours = build_id(build);
  const std::string theirs = build_id(debug);
  if (!ours.empty() && !theirs.empty()) return ours == theirs ? "" : "their build ids differ";
  return places_of(build) == places_of(debug) ? "" : "their sections differ";
}

bool belongs(const ElfFile& build, const InputFile& file) {
  if (!looks_like_elf(file.bytes())) return false;
  try {
    const ElfFile debug = parse_elf(file.path(), file.bytes());
    const bool has_ids = !build_id(build).empty() && !build_id(debug).empty();
    return debug.section_of_type(SHT_SYMTAB) != nullptr && mismatch(build, debug).empty() &&
           (has_ids || has_linked_checksum(build, file));
  } catch (const Error&) {
    return false;
  }
}

std::vector<fs::path> candidates_for(const ElfFile& build) {
  const fs::path path = build.name;
  const fs::path folder = path.parent_path();
  std::vector<fs::path> candidates;
  if (const fs::path name = fs::path(debug_link(build)).filename(); !name.empty()) {
    std::error_code unknown;
    const fs::path mirror =
        kSystemFolder / fs::absolute(path, unknown).parent_path().relative_path();
    candidates = {folder / name, folder / ".debug" / name, mirror / name};
  }
  if (const std::string id = build_id(build); !id.empty()) {
    const fs::path by_id = fs::path(".build-id") / id.substr(0, 2) / (id.substr(2) + ".debug");
    candidates.insert(candidates.end(),
                      {build.name + ".debug", fs::path(path).replace_extension(".debug"),
                       folder / by_id, kSystemFolder / by_id});
  }
  return candidates;
}

}  // namespace

bool is_debug_file(const ElfFile& elf) {
  const auto has_code = [&](bool with_bytes) {
    return std::any_of(elf.sections.begin(), elf.sections.end(), [&](const ElfSection& section) {
      return section.executable() && section.size > 0 && section.zero_filled() != with_bytes;
    });
  };
  return has_code(false) && !has_code(true) && elf.section_of_type(SHT_SYMTAB) != nullptr;
}

std::string_view debug_link(const ElfFile& elf) {
  const ElfSection* link = elf.section_named(".gnu_debuglink");
  const std::string_view text = link ? as_text(link->bytes).substr(0, 4096) : "";
  return text.substr(0, text.find('\0'));
}

std::optional<InputFile> find_debug_file(const ElfFile& build, const BuildPaths& paths) {
  for (const fs::path& candidate : candidates_for(build)) {
    std::optional<InputFile> file = open_companion(paths, candidate);
    if (file && belongs(build, *file)) return file;
  }
  return std::nullopt;
}

InputFile open_debug_file(const ElfFile& build, const std::string& path) {
  InputFile file = gunzipped(InputFile::open(path));
  if (!looks_like_elf(file.bytes())) fail("the debug file {} is not an ELF file.", path);
  const std::string_view cause = mismatch(build, parse_elf(path, file.bytes()));
  if (!cause.empty()) fail("{} is not the debug file of {}: {}.", path, build.name, cause);
  return file;
}

void share_places(const ElfFile& build, ElfFile& debug) {
  const std::map<Place, Index> places = places_of(build);
  for (ElfSection& section : debug.sections) {
    const auto found = places.find(place_of(section));
    if (section.allocated() && found != places.end()) section.in_image = found->second;
  }
}

}  // namespace sizediff

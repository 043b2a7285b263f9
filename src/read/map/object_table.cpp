#include "read/map/object_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/file_name.h"
#include "read/map/lines.h"
#include "read/map/map_text.h"

namespace sizediff {
namespace {

std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string tidy_path(std::string_view spelling) {
  std::string path = path_as_utf8(spelling);
  std::replace(path.begin(), path.end(), '\\', '/');
  if (path.size() > 1 && path[1] == ':' && is_letter(path[0])) path[0] &= ~0x20;
  std::vector<std::string_view> parts;
  for (std::string_view rest = path; !rest.empty(); rest = after(rest, "/")) {
    const std::string_view part = before(rest, "/");
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(part);
    }
  }
  std::string tidy;
  for (const std::string_view part : parts) {
    if (!tidy.empty() || path.starts_with('/')) tidy += '/';
    tidy += part;
  }
  return tidy;
}

// Removes a dash and `digits` hexadecimal digits from the end.
bool take_hash(std::string_view& stem, std::size_t digits) {
  if (stem.size() < digits + 2 || stem[stem.size() - digits - 1] != '-') return false;
  if (!std::all_of(stem.end() - digits, stem.end(), is_hex_digit)) return false;
  stem.remove_suffix(digits + 1);
  return true;
}

// Cargo names a crate's files `libNAME-HASH.rlib` and `NAME-HASH.UNIT.rcgu.o`, and rustc
// alone `OUTPUT.NAME.HASH-cgu.N.rcgu.o`. Which unit a function lands in is the compiler's choice,
// so all of a crate's are one object.
std::string without_cargo_hashes(std::string path) {
  const std::string_view name = file_name_of(path);
  std::string_view stem = before(name, ".");
  for (const std::string_view ending : {".rlib", ".rcgu.o"}) {
    if (name.ends_with(ending) && take_hash(stem, 16)) {
      return fmt::format("{}{}{}", folder_of(path), stem, ending);
    }
  }
  if (!name.ends_with(".rcgu.o")) return path;
  std::string_view crate = before(name, "-cgu.");
  if (crate.size() < name.size()) {
    crate = crate.substr(0, crate.rfind('.'));
    stem = crate.substr(crate.rfind('.') + 1);
  }
  return fmt::format("{}{}.rcgu.o", folder_of(path), stem);
}

bool is_lto_output(std::string_view name) {
  const std::string_view number = before(after(name, ".lto."), ".o");
  return name.ends_with(".ltrans.o") || name.ends_with(".debug.temp.o") ||
         name.starts_with("lto.tmp") || name == "lto.o" || name.ends_with(".lto.o") ||
         name.ends_with(".thinlto.o") || number_in(number, Notation::Decimal) ||
         name.starts_with("lto-llvm-") || name.starts_with("llvmcache-") ||
         (name.starts_with("Thin-") && name.ends_with(".tmp.o"));
}

bool is_temporary_folder(std::string_view folder) {
  return contains(folder, "tmp") || contains(folder, "/Temp/") || contains(folder, "/TEMP/") ||
         folder.starts_with("/var/folders/");
}

}  // namespace

Index ObjectTable::named(std::string_view spelling) {
  const auto known = static_cast<Index>(spellings_.intern(spelling));
  object_of_spelling_.resize(spellings_.size(), kNoIndex);
  Index& object = object_of_spelling_[known];
  if (object != kNoIndex) return object;
  const std::size_t open = last_group_of(spelling);
  if (open == std::string_view::npos) return object = add({}, spelling);
  std::string_view archive = spelling.substr(0, open);
  // Apple's linker numbers the members, and names a fat archive's slice: libx.a[arm64][2](y.o).
  for (int i = 0; i < 2 && archive.ends_with(']'); ++i)
    archive = archive.substr(0, archive.rfind('['));
  return object = add(archive, spelling.substr(open + 1, spelling.size() - open - 2));
}

Index ObjectTable::member_of(std::string_view archive, std::string_view file) {
  if (archive.empty()) return named(file);
  scratch_.assign(archive).append("(").append(file).append(")");
  return named(scratch_);
}

// A compiler that compiles and links in one run passes its objects through temporary files: GCC's
// are `ccXXXXXX.o`, and Clang's `SOURCE-XXXXXX.o`.
std::string ObjectTable::steady_path(std::string_view file) {
  std::string path = without_cargo_hashes(tidy_path(file));
  std::string_view stem = file_name_of(path);
  if (is_lto_output(stem)) return std::string(kLtoObject);
  if (!is_temporary_folder(folder_of(path)) || !take_suffix(stem, ".o")) return path;
  if (take_hash(stem, 6)) return fmt::format("{}.o", stem);
  const bool random = stem.size() == 8 && stem.starts_with("cc") &&
                      stem.find_first_of("._-") == std::string_view::npos;
  return random ? fmt::format("{} {}]", kTemporaryObject, ++temporaries_) : path;
}

Index ObjectTable::add(std::string_view archive, std::string_view file) {
  Object object;
  object.archive = without_cargo_hashes(tidy_path(archive));
  const std::string path = steady_path(file);
  object.member = file_name_of(path);
  object.label = object.archive.empty()
                     ? path
                     : fmt::format("{}({})", file_name_of(object.archive), object.member);
  const auto [entry, is_new] = object_at_path_.try_emplace(object.archive + '\n' + path,
                                                           static_cast<Index>(objects_.size()));
  if (is_new) objects_.push_back(std::move(object));
  return entry->second;
}

}  // namespace sizediff

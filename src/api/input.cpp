#include "api/input.h"

#include <filesystem>

#include "api/open_package.h"
#include "base/fail.h"
#include "ledger/package_snapshot.h"
#include "ledger/snapshot.h"
#include "read/package/unpacker.h"

namespace sizediff {
namespace {

namespace fs = std::filesystem;
using Form = BuildInput::Form;

// The file that the path goes through as if it were a folder; empty for none.
fs::path file_on_the_way(const fs::path& path) {
  std::error_code unknown;
  fs::path start;
  for (const fs::path& part : path.parent_path()) {
    start /= part;
    if (fs::is_regular_file(start, unknown)) return start;
  }
  return {};
}

}  // namespace

BuildInput open_input(const BuildPaths& paths) {
  std::error_code unknown;
  if (paths.path != "-" && fs::is_directory(paths.path, unknown)) {
    return {paths, {paths.path, ""}, Form::Folder};
  }
  if (const fs::path outer = file_on_the_way(paths.path); !outer.empty()) {
    const BuildInput input = open_input({.path = outer});
    if (input.is_package()) return OpenPackage(input).named(paths);
  }
  InputFile file = open_build_file(paths.path);
  const Form form = looks_like_package(file)                         ? Form::Package
                    : is_snapshot(file) && is_package_snapshot(file) ? Form::StoredPackage
                                                                     : Form::Build;
  return {paths, std::move(file), form};
}

}  // namespace sizediff
